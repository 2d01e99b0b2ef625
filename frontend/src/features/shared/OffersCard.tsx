import { formatDateTime, t } from '../../i18n';
import { actOnOffer, toastOnError, useOffers, type memoryapi } from '../../store';
import { Button, Card, List, Metadata, Row } from '../../ui';

const INITIAL_OFFER_COUNT = 5;

/** Lists the reminders that were detected in conversations. Renders nothing if there are none. */
export function OffersCard() {
  const offers = useOffers().data ?? [];
  if (offers.length === 0) return null;
  return (
    <Card title={t('Reminders suggested from conversations', '根据对话建议的提醒')}>
      <List items={offers} initialCount={INITIAL_OFFER_COUNT}>
        {(offer) => <OfferRow key={offer.id} offer={offer} />}
      </List>
    </Card>
  );
}

function OfferRow({ offer }: { offer: memoryapi.Offer }) {
  const actions = (
    <>
      <Button icon="plus" onClick={() => toastOnError(actOnOffer(offer.id, 'accept'))}>
        {t('Remind me', '到时提醒我')}
      </Button>
      <Button variant="ghost" onClick={() => toastOnError(actOnOffer(offer.id, 'dismiss'))}>
        {t('Dismiss', '忽略')}
      </Button>
    </>
  );
  return (
    <Row actions={actions}>
      <h3>
        {formatDateTime(offer.due)} · {offer.title}
      </h3>
      <Metadata parts={[`“${offer.quote}”`, formatDateTime(offer.said_at)]} />
    </Row>
  );
}
