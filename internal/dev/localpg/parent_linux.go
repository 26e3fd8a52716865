package localpg

import "syscall"

// stopWithParent has the kernel ask for a clean shutdown when we are killed.
func stopWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGINT }
