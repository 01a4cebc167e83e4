package frontend

// A resident's command line is fixed when it starts, but stage and defines
// change with every shader. So it is given a wrapper that states them:
//
//	#version 450
//	#pragma shader_stage(fragment)
//	#define FOG 1
//	#include "fx/glow.frag~"
//
// The included body is the shader without its #version line, beside where the
// shader would be, so includes and line numbers work as before. The module is
// the one that glslc gives for the shader alone, unless it records file names.

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/shaderd/shaderd/internal/source"
	"github.com/shaderd/shaderd/pipeline/result"
)

// wrappable reports whether a resident gives the module that a run of its own would.
func (r *Request) wrappable() bool {
	if r.Program.Name != Glslc || r.namesMatter() || strings.ContainsAny(r.Sources.Members[0].Name, "\"\\\n\r") {
		return false
	}
	// The command line overrules a pragma, but two pragmas conflict.
	pragmas := r.Sources.Stages()
	return r.Stage == "" || len(pragmas) == 0 || slices.Equal(pragmas, []result.Stage{r.Stage})
}

// residentFlags is the part of the command line that a wrapper cannot state.
func (r *Request) residentFlags() []string { return append(glslcOptions(r), r.includeFlags()...) }

func (r *Request) bodyName() string { return r.Sources.Members[0].Name + "~" }

// wrap returns the wrapper and the files that it needs.
func (r *Request) wrap() (wrapper []byte, files map[string][]byte) {
	head, body := r.Sources.Members[0].SplitVersion()
	wrapper = fmt.Appendf(nil, "%s\n", head)
	if r.Language == source.GLSL && r.Stage != "" {
		wrapper = fmt.Appendf(wrapper, "#pragma shader_stage(%s)\n", r.stageNames().Pragma)
	}
	for _, define := range r.Defines {
		wrapper = fmt.Appendf(wrapper, "#define %s %s\n", define.Name, define.Value)
	}
	wrapper = fmt.Appendf(wrapper, "#include \"%s\"\n", r.bodyName())

	members := r.Sources.Members
	if !r.Sources.IncludesShader() {
		members = members[1:]
	}
	files = copies(members)
	files[r.bodyName()] = body
	return wrapper, files
}

// unwrap reads a resident's messages as if they were about the shader alone.
func (r *Request) unwrap(log string) []Message {
	shader := r.Sources.Members[0]
	head, _ := shader.SplitVersion()
	var text strings.Builder
	for line := range strings.Lines(log) {
		// After its head, glslc can only find fault with the wrapper for ending too soon.
		if d, _ := parseLine(line); d.File == residentInput && d.Line > bytes.Count(head, []byte("\n"))+1 {
			lastLine := bytes.Count(shader.Data, []byte("\n")) + 1
			line = fmt.Sprintf("%s:%d: %s: %s\n", residentInput, lastLine, d.Severity, d.Message)
		}
		text.WriteString(line)
	}
	return parseMessages(text.String(), r.Sources, residentInput, r.bodyName())
}

// rehearsal is a tiny shader that makes a resident build the tables that r needs.
func (r *Request) rehearsal() []byte {
	text := "#pragma shader_stage(fragment)\nvoid main() {}\n"
	if version := r.Sources.Version(); version != "" {
		text = "#version " + version + "\n" + text
	}
	return []byte(text)
}
