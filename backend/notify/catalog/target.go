package catalog

import (
	"maps"
	"net/mail"
	"slices"
	"strings"

	"systole/backend/notify"
)

// SelectChannels returns the sorted names of the channels that target matches. target is a channel
// name, KIND, KIND:NAME or KIND:RECIPIENT, as in "telegram:123". RECIPIENT is ignored for a
// provider without a recipient field, such as a group bot.
func SelectChannels(channels map[string]notify.Channel, target string) []string {
	target = strings.ToLower(strings.TrimSpace(strings.ReplaceAll(target, "：", ":")))
	if _, isChannelName := channels[target]; isChannelName {
		return []string{target}
	}
	kind, qualifier, _ := strings.Cut(target, ":")
	provider, err := findProvider(kind)
	if err != nil {
		return nil
	}
	// Only the last segment counts, as in "telegram:group:-100".
	qualifier = strings.TrimSpace(qualifier[strings.LastIndex(qualifier, ":")+1:])
	if channels[qualifier].Kind == provider.Kind {
		return []string{qualifier}
	}
	matchesAnyRecipient := qualifier == "" || provider.RecipientKey == ""
	return slices.DeleteFunc(slices.Sorted(maps.Keys(channels)), func(name string) bool {
		channel := channels[name]
		matchesRecipient := matchesAnyRecipient || containsRecipient(channel.Values[provider.RecipientKey], qualifier)
		return channel.Kind != provider.Kind || !matchesRecipient
	})
}

// containsRecipient reports whether fieldValue is recipient, or an email address list that has it.
func containsRecipient(fieldValue, recipient string) bool {
	if strings.EqualFold(fieldValue, recipient) {
		return true
	}
	addresses, _ := mail.ParseAddressList(fieldValue)
	return slices.ContainsFunc(addresses, func(address *mail.Address) bool { return strings.EqualFold(address.Address, recipient) })
}
