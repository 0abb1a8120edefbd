// layout SUITE SOURCE... writes a kata's files into /tmp/kata, as one package and its tests.
package main

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"strings"
)

const folder = "/tmp/kata/"

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func write(name, text string) {
	check(os.WriteFile(folder+name, []byte(text), 0o644))
}

// importedModule is the path by which the suite imports the solution, if it does.
func importedModule(suite *source) string {
	for _, each := range suite.tree.Imports {
		if module := strings.Trim(each.Path.Value, "\"`"); strings.HasPrefix(module, "codewarrior/") {
			return module
		}
	}
	return ""
}

// packageName is what the suite takes the solution's package to be called. The solution's own
// clause gives way, since it often says "main".
func packageName(suite *source, sources []*source, module string) string {
	name := strings.TrimSuffix(suite.tree.Name.Name, "_test")
	for _, each := range sources {
		if each.tree.Name.Name == name && name != "main" {
			return name
		}
	}
	if module != "" {
		return path.Base(module)
	}
	return name
}

func main() {
	check(os.MkdirAll(folder, 0o755))
	suite := readSource(os.Args[1])
	var sources []*source
	for _, each := range os.Args[2:] {
		sources = append(sources, readSource(each))
	}
	module := importedModule(suite)
	name := packageName(suite, sources, module)
	suitePackage := name
	if module != "" || strings.HasSuffix(suite.tree.Name.Name, "_test") {
		suitePackage += "_test"
	}

	write("go.mod", "module "+cmp.Or(module, "codewarrior/kata")+"\n")
	for number, each := range sources {
		each.save(fmt.Sprintf("source%d.go", number), name)
	}
	write("start_test.go", startingFile(suite, suitePackage))
	suite.save("kata_test.go", suitePackage)
}
