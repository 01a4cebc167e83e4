package main

import (
	"testing"

	"github.com/shaderd/shaderd/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }
