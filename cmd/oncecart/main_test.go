package main

import (
	"testing"

	"github.com/oncecart/oncecart/internal/dev/testdb"
)

func TestMain(m *testing.M) { testdb.Main(m) }
