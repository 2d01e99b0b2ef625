package desktop

import (
	"flag"
	"io"

	"systole/backend/base/apperror"
)

// Usage is the window's command line.
const Usage = "usage: systole-desktop [--agent ID] [--alert N]"

// Destination is where the window opens. Its zero value is wherever the user last was.
type Destination struct {
	Agent string `json:"agent"`
	Alert int64  `json:"alert"`
}

// ParseDestination reads the window's arguments.
func ParseDestination(args []string) (destination Destination, err error) {
	flags := flag.NewFlagSet("systole-desktop", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&destination.Agent, "agent", "", "")
	flags.Int64Var(&destination.Alert, "alert", 0, "")
	if err := flags.Parse(args); err != nil {
		return Destination{}, err
	}
	if flags.NArg() > 0 {
		return Destination{}, apperror.CodeInvalid.Errorf("unexpected argument %q", "多余的参数 %q", flags.Arg(0))
	}
	if destination.Alert != 0 && destination.Agent == "" {
		destination.Agent = "main"
	}
	return destination, nil
}
