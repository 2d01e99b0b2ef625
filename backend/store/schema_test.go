package store

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm/schema"

	"systole/backend/api/chatapi"
	"systole/backend/api/grantapi"
	"systole/backend/api/heartbeat"
	"systole/backend/api/memoryapi"
	"systole/backend/api/reflectionapi"
	"systole/backend/api/taskapi"
)

// savedRows lists the structs that gorm writes. saveRow and insertRows require TableName at compile time.
var savedRows = []tableRow{
	Agent{}, Task{}, Offer{}, FileChange{}, NoteEntry{}, resultRow{},
	heartbeat.Alert{}, heartbeat.Delivery{}, grantapi.Grant{}, grantapi.AuditEntry{},
	chatapi.Conversation{}, chatapi.Message{}, chatapi.Compaction{}, chatapi.ChecklistEdit{},
	memoryapi.ConversationSource{}, reflectionapi.Proposal{}, taskapi.CheckIn{},
}

// readOnlyRows lists the structs that are only scanned. Their columns come from table or, for an
// aggregate query, from aliases.
var readOnlyRows = []struct {
	row     any
	table   string
	aliases []string
}{
	{row: RawRecord{}, table: "records"},
	{row: recordRow{}, table: "records"},
	{row: heartbeat.DayUsage{}, table: "usage_days"},
	{row: DueTimes{}, aliases: []string{"task", "release", "check_in", "delivery"}},
	{row: TaskCounts{}, aliases: []string{"pending", "overdue", "oldest"}},
	{row: memoryapi.NoteDay{}, aliases: []string{"day", "conversations"}},
}

func listTableColumns(t *testing.T, s *Store, table string) []string {
	t.Helper()
	columns, err := queryRows[string](s, "SELECT name FROM pragma_table_info(?)", table)
	assertNoError(t, err)
	if len(columns) == 0 {
		t.Errorf("table %q does not exist", table)
	}
	return columns
}

// listTaggedColumns returns the stored columns of row, and fails for each field without a column tag.
// It skips ignored fields ("-") and read-only fields that a query computes ("->").
func listTaggedColumns(t *testing.T, row any) (columns []string) {
	t.Helper()
	for _, field := range reflect.VisibleFields(reflect.TypeOf(row)) {
		tag := field.Tag.Get("gorm")
		if field.Anonymous || !field.IsExported() || tag == "-" {
			continue
		}
		settings := schema.ParseTagSetting(tag, ";")
		if settings["COLUMN"] == "" {
			t.Errorf("%T.%s has no column tag", row, field.Name)
		} else if _, isComputed := settings["->"]; !isComputed {
			columns = append(columns, settings["COLUMN"])
		}
	}
	return columns
}

func TestSchema_SavedRowsMatchTheirTables(t *testing.T) {
	s := openTestStore(t)
	for _, row := range savedRows {
		actual := slices.Sorted(slices.Values(listTaggedColumns(t, row)))
		expected := slices.Sorted(slices.Values(listTableColumns(t, s, row.TableName())))
		assertEqual(t, "columns of "+row.TableName(), actual, expected)
	}
}

func TestSchema_ReadOnlyRowsUseExistingColumns(t *testing.T) {
	s := openTestStore(t)
	for _, entry := range readOnlyRows {
		available := entry.aliases
		if entry.table != "" {
			available = listTableColumns(t, s, entry.table)
		}
		for _, column := range listTaggedColumns(t, entry.row) {
			if !slices.Contains(available, column) {
				t.Errorf("%T: column %q is not in %v", entry.row, column, available)
			}
		}
	}
}

// The source is scanned so that a new row struct cannot bypass the two tests above.
func TestSchema_EveryRowTypeInSourceIsListed(t *testing.T) {
	listedTypes := map[string]bool{"T": true, "bool": true, "int": true, "int64": true, "string": true, "instant.Time": true, "heartbeat.Channel": true}
	rows := []any{}
	for _, row := range savedRows {
		rows = append(rows, row)
	}
	for _, entry := range readOnlyRows {
		rows = append(rows, entry.row)
	}
	for _, row := range rows {
		listedTypes[strings.TrimPrefix(reflect.TypeOf(row).String(), "store.")] = true
	}

	paths, err := filepath.Glob("*.go")
	assertNoError(t, err)
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") || path == "query.go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		assertNoError(t, err)
		for node := range ast.Preorder(file) {
			if typeName := findRowType(node); typeName != "" && !listedTypes[typeName] {
				t.Errorf("%s: add %s to savedRows or readOnlyRows", path, typeName)
			}
			if call, ok := node.(*ast.SelectorExpr); ok && (call.Sel.Name == "Save" || call.Sel.Name == "Create") {
				t.Errorf("%s: use saveRow or insertRows instead of %s, so that TableName is required", path, call.Sel.Name)
			}
		}
	}
}

// findRowType returns the type argument of a query function or the parameter type of a Save method,
// or "" if node is neither.
func findRowType(node ast.Node) string {
	switch node := node.(type) {
	case *ast.IndexExpr:
		if strings.HasPrefix(types.ExprString(node.X), "query") {
			return types.ExprString(node.Index)
		}
	case *ast.FuncDecl:
		if strings.HasPrefix(node.Name.Name, "Save") {
			return strings.TrimPrefix(types.ExprString(node.Type.Params.List[0].Type), "*")
		}
	}
	return ""
}
