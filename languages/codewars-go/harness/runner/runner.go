// Package runner runs a kata's specs and test functions, and reports to the supervisor.
package runner

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/onsi/ginkgo"
	"github.com/onsi/ginkgo/config"
	"github.com/onsi/ginkgo/reporters"
	"github.com/onsi/ginkgo/types"
	"github.com/onsi/gomega"
)

// Test is one of the suite's own test functions. One that only starts the specs checks nothing.
type Test struct {
	Name        string
	Function    func(*testing.T)
	StartsSpecs bool
}

var (
	report       = os.Getenv("KATA_REPORT")
	notePassed   = sync.OnceFunc(func() { note("passed") })
	specsHaveRun bool
)

func init() {
	gomega.RegisterFailHandler(ginkgo.Fail)
}

func note(event string) {
	if file, err := os.OpenFile(report, os.O_WRONLY|os.O_APPEND, 0); err == nil {
		fmt.Fprintln(file, event)
		file.Close()
	}
}

// watcher borrows its other methods from a reporter that prints nothing.
type watcher struct{ reporters.FakeReporter }

func (*watcher) SpecWillRun(*types.SpecSummary) {}

func (*watcher) SpecDidComplete(spec *types.SpecSummary) {
	if spec.Passed() {
		notePassed()
	}
}

// RunSpecs takes the place of Ginkgo's functions of that name, which may run only once.
func RunSpecs(t ginkgo.GinkgoTestingT, description string, _ ...[]ginkgo.Reporter) bool {
	specsHaveRun = true
	// A pattern overrides FIt and FDescribe, with which a solution could leave the suite out.
	config.GinkgoConfig.FocusStrings = []string{"^"}
	return ginkgo.RunSpecsWithDefaultAndCustomReporters(t, description, []ginkgo.Reporter{&watcher{}})
}

func (test Test) run(t *testing.T) {
	t.Cleanup(func() {
		if !test.StartsSpecs && !t.Skipped() {
			notePassed()
		}
	})
	test.Function(t)
}

// Run runs everything. Its clean-up comes after the tests that run in parallel, too.
func Run(t *testing.T, tests []Test) {
	t.Cleanup(func() {
		if t.Failed() {
			note("failed")
		}
		note("finished")
	})
	for _, test := range tests {
		t.Run(test.Name, test.run)
	}
	if !specsHaveRun {
		gomega.RegisterFailHandler(ginkgo.Fail)
		RunSpecs(t, "Kata")
	}
}
