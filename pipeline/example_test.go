package pipeline_test

import (
	"fmt"
	"log"
	"os"

	"github.com/shaderd/shaderd/pipeline"
)

func ExampleTargets() {
	fmt.Println(pipeline.Targets()[:3])
	// Output: [spirv mali-t860 mali-g52]
}

func Example() {
	module, err := os.ReadFile("../examples/spirv/lit.frag.spv")
	if err != nil {
		log.Fatal(err)
	}
	p := pipeline.New(pipeline.Options{})
	for _, code := range [][]byte{module, module[:10]} {
		artifacts, err := p.Compile(code, "mali-g57")
		if err != nil {
			log.Fatal(err)
		}
		record := artifacts[0].Record
		fmt.Println(record.Status, len(artifacts[0].Code) > 0, record.Diagnostics)
	}
	// Output:
	// ok true []
	// error false [error: truncated SPIR-V: 10 bytes cannot hold the header]
}
