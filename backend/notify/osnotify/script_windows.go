package osnotify

import (
	"context"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

const scriptHost = "powershell.exe"

// toastScript uses PowerShell's application ID, because Windows drops a toast whose ID belongs to
// no installed program.
const toastScript = `$ErrorActionPreference = 'Stop';` +
	`$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime];` +
	`$xml = $manager::GetTemplateContent([Windows.UI.Notifications.ToastTemplateType]::ToastText02);` +
	`$lines = $xml.GetElementsByTagName('text');` +
	`$null = $lines.Item(0).AppendChild($xml.CreateTextNode([string]$env:SYSTOLE_TITLE));` +
	`$null = $lines.Item(1).AppendChild($xml.CreateTextNode([string]$env:SYSTOLE_BODY));` +
	`$manager::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe')` +
	`.Show([Windows.UI.Notifications.ToastNotification]::new($xml))`

// newScriptCommand passes title and body to a fixed script in environment variables, so they cannot inject code.
func newScriptCommand(ctx context.Context, title, body string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, scriptHost, "-NoProfile", "-NonInteractive", "-Command", toastScript)
	cmd.Env = append(os.Environ(), "SYSTOLE_TITLE="+title, "SYSTOLE_BODY="+body)
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	return cmd
}
