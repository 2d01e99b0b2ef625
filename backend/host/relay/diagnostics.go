package relay

import (
	"cmp"
	"context"

	"systole/backend/api/agentapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/systemapi"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/platform/datadir"
)

// RunDiagnostics returns this device's results, followed by the engine's if it is reachable.
func (r *Relay) RunDiagnostics(ctx context.Context, request heartbeat.AgentRequest) ([]heartbeat.Diagnostic, error) {
	if err := heartbeat.ValidateName(request.Agent); err != nil {
		return nil, err
	}
	lang := datadir.DetectLocale().Language
	engineResults, engineErr := systemapi.RunDiagnostics.Call(ctx, r.engineClient, request)
	if engineErr == nil {
		config, _ := agentapi.GetConfig.Call(ctx, r.engineClient, request)
		lang = cmp.Or(config.Language, lang)
	}
	localResults := []heartbeat.Diagnostic{r.diagnosePairing(engineErr, lang), r.diagnoseNotifications(ctx, lang)}
	return append(localResults, engineResults...), nil
}

func (r *Relay) diagnosePairing(engineErr error, lang locale.Language) heartbeat.Diagnostic {
	if engineErr != nil {
		return heartbeat.Diagnostic{Name: "pairing", State: heartbeat.CheckFailed, Detail: apperror.From(engineErr).Localize(lang)}
	}
	pairing := r.transport.pairing
	detail := lang.Sprintf("paired with %s as %s; the lines after this device's are about that machine", "已与 %s 配对，本机名称为 %s；“本设备”之后各行均指那台机器", pairing.Server, pairing.Name)
	return heartbeat.Diagnostic{Name: "pairing", State: heartbeat.CheckOK, Detail: detail}
}

func (r *Relay) diagnoseNotifications(ctx context.Context, lang locale.Language) heartbeat.Diagnostic {
	result := heartbeat.Diagnostic{Name: "this_device", State: heartbeat.CheckFailed}
	if r.notifications == nil {
		result.Detail = lang.Sprintf("Systole is not running here, so no notification is shown", "Systole 未在本机运行，因此不会显示通知")
		result.Fix = lang.Sprintf("Run `systole pair`, or open the window.", "请运行 `systole pair`，或打开窗口。")
		return result
	}
	if err := r.notifications.Notifier.CheckAvailability(ctx); err != nil {
		result.Detail = apperror.From(err).Localize(lang)
		result.Fix = lang.Sprintf("Run Systole inside a desktop session with a notification service.", "请在带通知服务的桌面会话中运行 Systole。")
		return result
	}
	result.State = heartbeat.CheckOK
	result.Detail = lang.Sprintf("desktop notifications work", "桌面通知可用")
	return result
}
