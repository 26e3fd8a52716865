// Package scenario has no code but its tests: stories told to running shops over
// HTTP, with charges counted at the provider and an audit at the end of each.
package scenario
