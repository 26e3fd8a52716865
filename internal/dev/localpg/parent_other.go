//go:build unix && !linux

package localpg

import "syscall"

// stopWithParent is Linux's alone. Elsewhere the next start stops the orphan.
func stopWithParent(*syscall.SysProcAttr) {}
