import { engine, onConnectionChange, onEngineEvent, onSecondLaunch, toEngineError, type EngineEvent } from '../api';
import { setLocale, t } from '../i18n';
import { appendChatDelta } from './chat';
import { coalesceCalls } from './coalesce';
import { useIntelligenceStore as store } from './intelligence';
import { invalidateAllQueries, invalidateTopic, onTopicInvalidated } from './queryClient';
import { showToast } from './toasts';
import { openInbox } from './view';

const LAST_AGENT_STORAGE_KEY = 'systole.agent';

/** Whether the agent and alert that the latest launch named have yet to be opened. */
let isLaunchTargetPending = true;

async function openLaunchTarget() {
  if (!isLaunchTargetPending) return;
  const { agent, alert } = await engine.GetDestination();
  const agentExists = store.getState().agents?.some((status) => status.agent === agent);
  if (agentExists) {
    await openInbox(agent, alert);
  } else if (agent) {
    showToast({ kind: 'failed', title: t(`There is no agent “${agent}”`, `没有名为“${agent}”的智能体`) });
  }
  isLaunchTargetPending = false;
}

const syncConnectionState = coalesceCalls(async () => {
  const link = await engine.GetConnectionState();
  if (link.phase !== 'up') return store.setState({ link });
  try {
    await store.getState().selectAgent(localStorage.getItem(LAST_AGENT_STORAGE_KEY) ?? '');
    await openLaunchTarget();
    store.setState({ link });
    invalidateAllQueries();
  } catch (cause) {
    store.setState({ link: { phase: 'down', problem: toEngineError(cause) } });
  }
});

// A refresh fails when the engine exits. The connection state then reports the reason.
const refreshStore = coalesceCalls(() => store.getState().refresh().catch(syncConnectionState));

function handleEngineEvent(event: EngineEvent) {
  if (event.chat && appendChatDelta(event.agent, event.chat)) return;
  // While disconnected, a devices event can mean that the paired machine is reachable again.
  if (event.topic === 'devices' && store.getState().link.phase === 'down') void syncConnectionState();
  if (!event.notice) return invalidateTopic(event.topic, event.agent);
  const { agent, title, body, urgency, alert_id: alertId } = event.notice;
  showToast({ kind: urgency, agent, alertId, title, body });
}

/** Keeps the store and the query cache synchronized with the engine through its events, without polling. */
export async function connectStore() {
  setLocale(await engine.GetLocale());
  store.subscribe(({ agentId, heartbeatConfig }, previous) => {
    if (agentId !== previous.agentId) localStorage.setItem(LAST_AGENT_STORAGE_KEY, agentId);
    // The engine formats its text in the agent's language and time zone, so the window uses the same locale.
    if (heartbeatConfig) setLocale(heartbeatConfig);
  });
  onTopicInvalidated(refreshStore);
  onEngineEvent(handleEngineEvent);
  onConnectionChange(syncConnectionState);
  onSecondLaunch(() => {
    isLaunchTargetPending = true;
    void syncConnectionState();
  });
  await syncConnectionState();
}

export async function launchEngine() {
  await engine.LaunchEngine();
  await syncConnectionState();
}
