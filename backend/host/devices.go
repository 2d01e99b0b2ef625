package host

import (
	"context"

	"systole/backend/api/heartbeat"
	"systole/backend/notify/osnotify"
	"systole/backend/service"
	"systole/backend/service/device"
)

// fanOutNotifier sends to this machine's desktop and to the paired devices. It succeeds if either accepts the notification.
type fanOutNotifier struct {
	*osnotify.Notifier
	deviceServer *device.Server
}

func (f fanOutNotifier) Send(ctx context.Context, notification heartbeat.Notification) error {
	isQueued, queueErr := f.deviceServer.EnqueueNotification(notification)
	if localErr := f.Notifier.Send(ctx, notification); localErr != nil {
		if !isQueued {
			return localErr
		}
		f.deviceServer.RetryLocalDelivery(notification, f.Notifier.Send)
	}
	return queueErr
}

func (f fanOutNotifier) CheckAvailability(ctx context.Context) error {
	if f.deviceServer.HasRecipients() {
		return nil
	}
	return f.Notifier.CheckAvailability(ctx)
}

// diagnoseDevices adds the device listener's line, and corrects the notifications line if devices receive them.
func diagnoseDevices(diagnostics *service.Diagnostics, deviceServer *device.Server) {
	for i, line := range diagnostics.Lines {
		if line.Name == "notifications" && deviceServer.HasRecipients() {
			diagnostics.Lines[i].Detail = diagnostics.Sprintf("they go to the paired devices, and to this machine's screen if it has one", "发往已配对的设备；本机如有桌面，也会显示")
		}
	}
	diagnostics.Lines = append(diagnostics.Lines, deviceServer.Diagnose(diagnostics.Language)...)
}
