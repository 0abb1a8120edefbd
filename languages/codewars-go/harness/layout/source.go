package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"slices"
	"strings"
)

type edit struct {
	start, end int
	text       string
}

// source is a file, with edits that move no line. Its tree is partial if it has a syntax error,
// which the compiler then reports.
type source struct {
	path, text string
	tree       *ast.File
	edits      []edit
}

func parse(text string) *ast.File {
	tree, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.AllErrors|parser.SkipObjectResolution)
	return tree
}

func readSource(path string) *source {
	content, err := os.ReadFile(path)
	check(err)
	text := strings.TrimPrefix(string(content), "\uFEFF")
	tree := parse(text)
	if tree.Name.Name == "" {
		text = "package kata; " + text
		tree = parse(text)
	}
	return &source{path: path, text: text, tree: tree}
}

func (file *source) replace(node ast.Node, text string) {
	// In a new file set, the first byte's position is 1.
	if node.Pos().IsValid() {
		file.edits = append(file.edits, edit{int(node.Pos()) - 1, int(node.End()) - 1, text})
	}
}

// save writes it under a name that means nothing to go, unlike "_x.go" or "x_linux.go".
// Messages still give its own.
func (file *source) save(name, inPackage string) {
	file.replace(file.tree.Name, inPackage)
	slices.SortFunc(file.edits, func(a, b edit) int { return b.start - a.start })
	text := file.text
	for _, each := range file.edits {
		text = text[:each.start] + each.text + text[each.end:]
	}
	write(name, fmt.Sprintf("//line %s:1:1\n%s", file.path, text))
}
