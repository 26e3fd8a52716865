package rig

import "syscall"

// childAttributes has the kernel end a child even if we are killed outright.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
