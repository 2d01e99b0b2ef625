// Package textmatch provides lazily compiled regular expressions and term extraction for English
// and Chinese text.
package textmatch

import (
	"regexp"
	"sync"
)

// CompileLazily returns a function that compiles pattern on its first call. Package-level
// expressions use it so that they add nothing to start-up time.
func CompileLazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
