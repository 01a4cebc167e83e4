package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shaderd/shaderd/internal/build"
	"github.com/shaderd/shaderd/internal/config"
	"github.com/shaderd/shaderd/internal/engine"
	"github.com/shaderd/shaderd/pipeline/result"
)

func disasmCommand(a *app) *cobra.Command {
	var query build.Query
	var raw bool
	cmd := &cobra.Command{
		Use:   "disasm FILE",
		Short: "List a shader's machine code",
		Example: "  shaderd disasm --target mali-g57 shaders/glow.frag\n" +
			"  shaderd disasm --target mali-g57 --raw shaderd-out/mali-g57/glow.frag.bin",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			project, err := a.project(args[0])
			if err != nil {
				return err
			}
			targets, err := engine.FindTargets(project.Targets...)
			if err != nil {
				return err
			}
			gpus := slices.DeleteFunc(targets, func(t engine.Target) bool { return t.GPU == nil })
			switch {
			case len(gpus) == 0:
				return errors.New("--target must name a GPU; spirv-dis lists SPIR-V")
			case raw && len(gpus) > 1:
				return errors.New("--raw needs one --target")
			case raw:
				return disassembleFile(gpus[0], args[0])
			}
			return a.disassembleShader(cmd.Context(), project, args[0], query, gpus)
		},
	}
	a.addCompileFlags(cmd)
	addPickFlags(cmd, &query.Variant, &query.Entry)
	cmd.Flags().BoolVar(&raw, "raw", false, "FILE is machine code already")
	return cmd
}

func disassembleFile(target engine.Target, path string) error {
	code, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return disassemble(target, path, code)
}

func disassemble(target engine.Target, path string, code []byte) error {
	listing, err := target.GPU.Disassemble(code)
	fmt.Print(listing)
	if len(code) == 0 {
		err = errors.New("the file is empty")
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: error: not %s code: %v\n", plain(path), target.Name, err)
		return errFailed
	}
	return nil
}

func (a *app) disassembleShader(ctx context.Context, project *config.Project, path string, query build.Query, gpus []engine.Target) (err error) {
	if _, query.Name, err = build.Locate(project.Invocation, path); err != nil {
		return err
	}
	if query.Name == "" {
		return fmt.Errorf("%s is a folder", path)
	}
	return a.withBuilder(project, func(builder *build.Builder) (failure error) {
		tree, err := builder.Open(project, build.TreeOptions{NoOutputs: true, Named: true})
		if err != nil {
			return err
		}
		defer tree.Release()
		diagnostics := newBuildReport(false, true, false)
		for _, query.Target = range gpus {
			record, err := tree.Query(ctx, query)
			if err != nil {
				return err
			}
			diagnostics.diagnose(&record)
			code, ok := builder.Blob(record.SHA256)
			if record.Status != result.OK || !ok {
				failure = errFailed
				continue
			}
			if len(gpus) > 1 {
				fmt.Printf("; %s\n", query.Target.Name)
			}
			failure = errors.Join(failure, disassemble(query.Target, path, code))
		}
		return failure
	})
}
