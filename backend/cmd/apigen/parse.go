package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strconv"
	"strings"
)

// apiDefinition is what the generator reads from the source. It parses the files instead of
// importing the packages, because the reference needs their comments.
type apiDefinition struct {
	// commands are ordered by package, then as in the source.
	commands []commandDefinition
	// types and enumValues are keyed by qualified type name.
	types      map[string]typeDefinition
	enumValues map[string][]string
}

type commandDefinition struct {
	packageName  string
	variableName string
	requestType  ast.Expr
	// replyType is nil for a download.
	replyType ast.Expr
	// specFields holds the fields of the rpc.Spec literal, with strings unquoted.
	specFields map[string]string
}

type typeDefinition struct {
	packageName string
	comment     string
	expression  ast.Expr
}

func parseAPI(rootDir string) (*apiDefinition, error) {
	api := &apiDefinition{types: map[string]typeDefinition{}, enumValues: map[string][]string{}}
	for _, pattern := range []string{"api/*/*.go", "base/apperror/*.go", "base/locale/*.go"} {
		paths, err := filepath.Glob(filepath.Join(rootDir, "backend", pattern))
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
			if err != nil {
				return nil, err
			}
			api.addFile(file)
		}
	}
	return api, nil
}

func (a *apiDefinition) addFile(file *ast.File) {
	packageName := file.Name.Name
	for _, declaration := range file.Decls {
		group, ok := declaration.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range group.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				a.types[packageName+"."+spec.Name.Name] = typeDefinition{packageName, group.Doc.Text(), spec.Type}
			case *ast.ValueSpec:
				a.addValue(packageName, spec)
			}
		}
	}
}

// addValue records spec if it is a typed string constant or a call of rpc.Define or rpc.DefineDownload.
func (a *apiDefinition) addValue(packageName string, spec *ast.ValueSpec) {
	if len(spec.Values) != 1 {
		return
	}
	switch value := spec.Values[0].(type) {
	case *ast.BasicLit:
		if spec.Type != nil && value.Kind == token.STRING {
			typeName := formatGoType(packageName, spec.Type)
			a.enumValues[typeName] = append(a.enumValues[typeName], formatLiteral(value))
		}
	case *ast.CallExpr:
		if !strings.HasPrefix(types.ExprString(value.Fun), "rpc.Define") {
			return
		}
		command := commandDefinition{packageName: packageName, variableName: spec.Names[0].Name, specFields: map[string]string{}}
		switch function := value.Fun.(type) {
		case *ast.IndexListExpr:
			command.requestType, command.replyType = function.Indices[0], function.Indices[1]
		case *ast.IndexExpr:
			command.requestType = function.Index
		}
		for _, element := range value.Args[0].(*ast.CompositeLit).Elts {
			field := element.(*ast.KeyValueExpr)
			command.specFields[types.ExprString(field.Key)] = formatLiteral(field.Value)
		}
		a.commands = append(a.commands, command)
	}
}

// formatLiteral returns the value of a string literal, or the source of any other expression.
func formatLiteral(expression ast.Expr) string {
	source := types.ExprString(expression)
	if text, err := strconv.Unquote(source); err == nil {
		return text
	}
	return source
}

// formatGoType returns the source of a type, with the names declared in packageName qualified.
func formatGoType(packageName string, expression ast.Expr) string {
	switch expression := expression.(type) {
	case *ast.ArrayType:
		return "[]" + formatGoType(packageName, expression.Elt)
	case *ast.Ident:
		if expression.IsExported() {
			return packageName + "." + expression.Name
		}
	}
	return types.ExprString(expression)
}
