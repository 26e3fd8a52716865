package main

import (
	"fmt"
	"slices"
	"strings"
)

// mutant is the tree without one guard.
//
// Go refuses an unused variable, and PostgreSQL an unused parameter. So some
// guards are switched off, with "false &&" or "OR true", rather than cut out.
type mutant struct {
	name string
	// harm is what goes wrong without the guard.
	harm string
	// In file, the text from must occur exactly once. It becomes to.
	file, from, to string
	// One of the tests in the folder pkg must fail, whatever the timing. A name
	// may go on to a subtest, as in "TestName/postgres".
	pkg   string
	tests []string
}

const scenario = "internal/scenario"

var all = slices.Concat(mechanisms, orders, payments, wallets, access)

// choose returns the named mutants, or all of them if none is named.
func choose(names []string) ([]mutant, error) {
	if len(names) == 0 {
		return all, nil
	}
	known := make([]string, len(all))
	for i, m := range all {
		known[i] = m.name
	}
	var chosen []mutant
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no mutant %q; there are: %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// apply returns the file's text without the guard.
func (m mutant) apply(source string) (string, error) {
	if n := strings.Count(source, m.from); n != 1 {
		return "", fmt.Errorf("it no longer applies: %s has %q %d times, not once", m.file, m.from, n)
	}
	return strings.Replace(source, m.from, m.to, 1), nil
}

func (m mutant) String() string {
	return fmt.Sprintf("%s\n%s\n- %s\n+ %s\n", m.harm, m.file, m.from, m.to)
}
