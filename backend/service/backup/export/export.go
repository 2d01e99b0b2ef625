// Package export streams an agent's beat history as JSON or CSV.
package export

import (
	"context"
	"encoding/json"
	"io"

	"systole/backend/api/backupapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/rpc"
	"systole/backend/base/apperror"
	"systole/backend/base/textutil"
	"systole/backend/store"
)

// resultVisitor calls visit for each beat result in order, and stops at the first error.
type resultVisitor func(visit func(heartbeat.Result) error) error

// WriteHistory writes every beat of request.Agent to output, oldest first.
func WriteHistory(ctx context.Context, db *store.Store, request backupapi.ExportRequest, output io.Writer) error {
	agent, err := db.GetAgent(request.Agent)
	if err != nil {
		return err
	}
	forEachResult := func(visit func(heartbeat.Result) error) error {
		return db.ForEachResult(agent.ID, func(result heartbeat.Result) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return visit(result.WithGateResults())
		})
	}
	switch request.Format {
	case "json":
		return writeJSON(output, forEachResult)
	case "csv":
		return writeCSV(output, forEachResult, agent.Config.GetLocation())
	}
	return apperror.CodeInvalid.Errorf("the format must be json or csv, not %q", "格式必须是 json 或 csv，而不是 %q", textutil.Truncate(request.Format, 40))
}

// writeJSON writes one array, with one beat per line.
func writeJSON(output io.Writer, forEachResult resultVisitor) error {
	encoder := json.NewEncoder(output)
	encoder.SetEscapeHTML(false)
	// The opening bracket is written with the first result, so an early error leaves output empty.
	separator, terminator := "[", "[]\n"
	err := forEachResult(func(result heartbeat.Result) error {
		if _, err := io.WriteString(output, separator); err != nil {
			return err
		}
		separator, terminator = ",", "]\n"
		return encoder.Encode(rpc.ReplaceNilSlices(result))
	})
	if err != nil {
		return err
	}
	_, err = io.WriteString(output, terminator)
	return err
}
