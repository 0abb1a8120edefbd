package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"strings"
)

const starter = `package %s

import (
	kata_runner "squashbox/libraries/runner"
	kata_testing "testing"
)

var kata_runSpecs = kata_runner.RunSpecs

func TestWholeKata(t *kata_testing.T) {
	kata_runner.Run(t, []kata_runner.Test{%s})
}
`

var (
	testName = regexp.MustCompile(`^Test($|\P{Ll})`)
	runSpecs = regexp.MustCompile(`^(ginkgo\.)?RunSpecs(With(DefaultAnd)?CustomReporters)?$`)
)

// redirectSpecs makes a function start the specs through the runner, and says whether it does.
func redirectSpecs(suite *source, function *ast.FuncDecl) (found bool) {
	ast.Inspect(function, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok && runSpecs.MatchString(types.ExprString(call.Fun)) {
			suite.replace(call.Fun, "kata_runSpecs")
			found = true
		}
		return true
	})
	return found
}

// startingFile is the text of the test that runs all others. A suite on Codewars has no test
// function, but one from elsewhere may.
func startingFile(suite *source, inPackage string) string {
	var tests strings.Builder
	for _, declaration := range suite.tree.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok {
			continue
		}
		name, startsSpecs := function.Name.Name, redirectSpecs(suite, function)
		if function.Recv == nil && testName.MatchString(name) && name != "TestMain" {
			fmt.Fprintf(&tests, "{%q, %s, %t},", name, name, startsSpecs)
		}
	}
	return fmt.Sprintf(starter, inPackage, tests.String())
}
