package source

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/shaderd/shaderd/pipeline/result"
)

// An outline is what we need to know of a text without preprocessing it.
// Conditions are not evaluated, so it holds for every set of defines: it lists
// each include that any variant could reach.
type outline struct {
	includes []include
	// stages are those named by #pragma shader_stage.
	stages []result.Stage
	// versionEnd is the offset after the #version line, if the text starts with one.
	versionEnd int
	version    string
	once       bool // #pragma once
	namesFile  bool // __FILE__
	marksEntry bool // Slang's [shader("...")]
}

type include struct {
	name        string
	start, end  int // of the name with its delimiters
	angled      bool
	conditional bool
	module      bool // a Slang import, which has no span
}

var (
	stagePragma = regexp.MustCompile(`^shader_stage\s*\(\s*(\w+)`)
	entryMark   = regexp.MustCompile(`\[\s*shader\s*\(`)
	slangImport = regexp.MustCompile(`\b(?:import|__include|implementing)\s+(?:([\w.]+)|"([^"\n]+)")\s*;`)
)

func scan(text []byte) outline {
	code := blankComments(text)
	o := outline{
		namesFile:  bytes.Contains(code, []byte("__FILE__")),
		marksEntry: bytes.Contains(code, []byte("shader")) && entryMark.Match(code),
	}
	depth, end, first := 0, 0, true
	for line := range bytes.Lines(code) {
		end += len(line)
		word, rest := directive(line)
		switch word {
		case "version":
			if first {
				o.versionEnd, o.version = end, strings.Join(strings.Fields(rest), " ")
			}
		case "if", "ifdef", "ifndef":
			depth++
		case "endif":
			depth--
		case "include":
			o.addInclude(rest, end-len(rest), depth > 0)
		case "pragma":
			o.addPragma(rest)
		}
		first = first && len(bytes.TrimSpace(line)) == 0
	}
	o.addImports(code)
	return o
}

// directive splits "# include <a>\n" into "include" and "<a>\n".
func directive(line []byte) (word, rest string) {
	const blanks = " \t\f\v"
	after, ok := bytes.CutPrefix(bytes.TrimLeft(line, blanks), []byte("#"))
	if !ok {
		return "", ""
	}
	text := strings.TrimLeft(string(after), blanks)
	rest = strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz")
	return text[:len(text)-len(rest)], strings.TrimLeft(rest, blanks)
}

func (o *outline) addInclude(operand string, start int, conditional bool) {
	closer := `"`
	if strings.HasPrefix(operand, "<") {
		closer = ">"
	} else if !strings.HasPrefix(operand, closer) {
		return
	}
	if name, _, ok := strings.Cut(operand[1:], closer); ok && name != "" {
		o.includes = append(o.includes, include{
			name: name, start: start, end: start + len(name) + 2, angled: closer == ">", conditional: conditional,
		})
	}
}

func (o *outline) addPragma(operand string) {
	o.once = o.once || strings.TrimSpace(operand) == "once"
	if match := stagePragma.FindStringSubmatch(operand); match != nil {
		names, _ := FindStage(match[1])
		o.stages = append(o.stages, names.Stage)
	}
}

// addImports lists the files that Slang tries for a module: "import a.b_c;"
// is a/b_c.slang or a/b-c.slang.
func (o *outline) addImports(code []byte) {
	if !bytes.Contains(code, []byte("imp")) && !bytes.Contains(code, []byte("__include")) {
		return
	}
	for _, match := range slangImport.FindAllSubmatch(code, -1) {
		name := strings.ReplaceAll(string(match[1]), ".", "/") + strings.TrimSuffix(string(match[2]), ".slang") + ".slang"
		o.includes = append(o.includes, include{name: name, conditional: true, module: true})
		if hyphenated := strings.ReplaceAll(name, "_", "-"); hyphenated != name {
			o.includes = append(o.includes, include{name: hyphenated, conditional: true, module: true})
		}
	}
}

// blankComments returns text with spaces in place of comments and line
// continuations, so that offsets stay as they were.
func blankComments(text []byte) []byte {
	code := bytes.Clone(text)
	for at := 0; ; {
		skip := bytes.IndexAny(code[at:], `/\"`)
		if skip < 0 {
			return code
		}
		at += skip
		rest, length := code[at:], 0
		switch {
		case rest[0] == '"':
			at += bytes.IndexAny(rest[1:], "\"\n") + 2
			continue
		case bytes.HasPrefix(rest, []byte("\\\n")):
			length = 2
		case bytes.HasPrefix(rest, []byte("//")):
			comment, _, _ := bytes.Cut(rest, []byte("\n"))
			length = len(comment)
		case bytes.HasPrefix(rest, []byte("/*")):
			_, after, _ := bytes.Cut(rest[2:], []byte("*/"))
			length = len(rest) - len(after)
		}
		for i := range length {
			rest[i] = ' '
		}
		at += max(length, 1)
	}
}

// DeclaresStage reports whether a text whose name gives no stage is a shader
// all the same, and not a header.
func (o *outline) DeclaresStage(language Language) bool {
	return len(o.stages) > 0 || language == Slang && o.marksEntry
}
