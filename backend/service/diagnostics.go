package service

import (
	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
)

// Diagnostics collects the lines of the doctor command, in Language.
type Diagnostics struct {
	locale.Language
	Lines []heartbeat.Diagnostic
}

// AddLine appends a line. fix is omitted when state is CheckOK.
func (d *Diagnostics) AddLine(name string, state heartbeat.CheckState, detail, fix string) {
	if state == heartbeat.CheckOK {
		fix = ""
	}
	d.Lines = append(d.Lines, heartbeat.Diagnostic{Name: name, State: state, Detail: detail, Fix: fix})
}

// AddFailure appends a failed line whose detail is err.
func (d *Diagnostics) AddFailure(name string, err error, fix string) {
	d.AddLine(name, heartbeat.CheckFailed, apperror.From(err).Localize(d.Language), fix)
}

// AddResult appends an OK line with okDetail if err is nil, and otherwise calls AddFailure.
func (d *Diagnostics) AddResult(name string, err error, okDetail, fix string) {
	if err != nil {
		d.AddFailure(name, err, fix)
		return
	}
	d.AddLine(name, heartbeat.CheckOK, okDetail, "")
}
