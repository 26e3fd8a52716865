package main

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
)

type outcome string

const (
	caught   outcome = "caught"
	survived outcome = "SURVIVED"
	broken   outcome = "ERROR"
)

type verdict struct {
	outcome         outcome
	summary, output string
}

// accidents fail a test whether or not it checks the guard.
var accidents = []struct {
	sign *regexp.Regexp
	what string
}{
	{regexp.MustCompile(`\[(build|setup) failed\]`), "it does not compile"},
	{regexp.MustCompile(`migrate the template database`), "its migration does not run"},
	{regexp.MustCompile(`SQLSTATE (0A|22|42)|expected \d+ arguments|mismatched param|unused argument`), "its SQL is not valid"},
	{regexp.MustCompile(`SQLSTATE (08|53300|55P03|25P03)|failed to connect`), "PostgreSQL is down or too busy"},
	{regexp.MustCompile(`test timed out|gave up waiting|deadline exceeded`), "time ran out"},
	{regexp.MustCompile(`panic: |runtime error`), "it panics"},
}

// judge counts only a named test that failed, and not by accident.
func judge(m mutant, ran testRun) verdict {
	for _, accident := range accidents {
		if ran.err != nil && accident.sign.MatchString(ran.output) {
			return verdict{broken, accident.what, ran.output}
		}
	}
	for _, test := range m.tests {
		if ran.ends[test] == "fail" {
			return verdict{caught, test, ran.output}
		}
	}
	if ran.err != nil || ran.firstNotPassed(m) != "" {
		return verdict{broken, "its tests did not run to their end", ran.output}
	}
	return verdict{outcome: survived, summary: "no failure in " + strings.Join(m.tests, ", ")}
}

// testRun is what one `go test` did.
type testRun struct {
	// ends has "pass", "fail" or "skip" for each test that came to an end.
	ends   map[string]string
	output string
	err    error
}

func readRun(printed []byte, err error) testRun {
	ends := map[string]string{}
	var output strings.Builder
	for line := range bytes.Lines(printed) {
		var event struct{ Action, Test, Output string }
		switch {
		case json.Unmarshal(line, &event) != nil: // the go command's own complaint
			output.Write(line)
		case event.Action == "pass", event.Action == "fail", event.Action == "skip":
			ends[event.Test] = event.Action
		case !strings.HasPrefix(event.Output, "=== "):
			output.WriteString(event.Output)
		}
	}
	if err != nil && output.Len() == 0 {
		output.WriteString(err.Error())
	}
	return testRun{ends, output.String(), err}
}

func (r testRun) firstNotPassed(m mutant) string {
	for _, test := range m.tests {
		if r.ends[test] != "pass" {
			return test
		}
	}
	return ""
}
