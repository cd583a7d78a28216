package mask

import (
	"iter"
	"regexp"
	"strings"
)

// This file finds the tokens of a text that are not plainly ordinary.
//
// A run is letters and digits with nothing between them, and a token is runs that -, _ or + join. Each run gets an oddness,
// in bits, which grows with every rare pair of letters and every change of case or to digits. A run is judged as a whole,
// since the pieces of a random one often look harmless. The limits were set on the random strings that
// docs/reference/masking.md tells of, and on the variables, arguments, annotations and ConfigMaps of 162 public charts. Odd
// tokens hide a part of 0.3% of those.

const (
	// joints make one token of two runs.
	joints = "-_+"
	// minJudgedBytes is the length from which anything is hidden. What is shorter, such as k8s or 0x1f, is often odd.
	minJudgedBytes = 8
	// maxOddness is what a run of that length may have. A longer one may have a bit less for each byte, down to none.
	maxOddness = 10
	// maxStretchOddness is what may add up, piece by piece, where no white space comes between.
	maxStretchOddness = 16
	// maxPlainOddness is what a run may have to stay in view although it touches a hidden one.
	maxPlainOddness = 4
	// maxDigits is the length of the longest number that is shown: that of a time, to the second.
	maxDigits = 14
)

// measure matches the odd runs that people and programs write all the time.
var measure = regexp.MustCompile(`^(?:` + strings.Join([]string{
	`\d{1,12}(?:[KMGTPE]i?B?|[kmg]b?|[num]?s|[hdwyZ])`, // a quantity, or the end of a time: `512Mi`, `30s`, `00Z`
	`(?:\d{1,4}(?:[dhms]|ms)){2,4}`,                    // a duration: `1h30m0s`
	`\d{2,8}T\d{2,6}Z?`,                                // the middle of a time: `02T15`, `20270102T150405Z`
	`\d{1,17}e`,                                        // a number before its exponent: `2345678e`
	`[vr]\d{1,4}(?:(?:alpha|beta)\d)?`,                 // a version: `v2`, `v1beta1`
	`z[A0]|Z[a0]|[fF]0|Fa|fA|9[aA]`,                    // where two ranges meet in a pattern: `[a-zA-Z0-9]`
	`X[a-z]{2}\d{1,6}[kKmMgG]`,                         // a size for Java: `Xmx512m`
}, "|") + `)$`)

// escape matches an escape of JSON at the start of a text. Examples: `\n`, `\"`, `\u003c`.
var escape = regexp.MustCompile(`^\\(?:[nrt"]|u[0-9a-f]{4})`)

// run is some letters and digits of a text.
type run struct {
	span
	oddness  int
	isHidden bool
}

// hideOddTokens returns a text without the tokens that are not plainly ordinary. isPublic names further runs that are shown.
func hideOddTokens(text string, isPublic func(run string) bool) string {
	parts := strings.Split(text, redacted)
	for i, part := range parts {
		// Most texts are ordinary throughout, and then nothing has to be found out about the release.
		if !isOrdinary(part) {
			parts[i] = redact(part, oddTokens(part, isPublic))
		}
	}
	return repeatedMarks.ReplaceAllString(strings.Join(parts, redacted), redacted)
}

var repeatedMarks = regexp.MustCompile(`(?:` + redacted + `){2,}`)

// isOrdinary reports whether a text has no odd token.
func isOrdinary(text string) bool {
	return len(oddTokens(text, func(string) bool { return false })) == 0
}

func oddTokens(text string, isPublic func(run string) bool) (tokens []span) {
	for word := range wordsOfRuns(text) {
		judge(text, word, isPublic)
		hideGroups(text, word)
		hideNeighbours(text, word)

		for i, r := range word {
			last := len(tokens) - 1
			switch {
			case !r.isHidden || (last >= 0 && r.end <= tokens[last].end):
			case i > 0 && last >= 0 && word[i-1].end <= tokens[last].end:
				tokens[last].end = tokenAround(text, r.span).end
			default:
				tokens = append(tokens, tokenAround(text, r.span))
			}
		}
	}
	return tokens
}

// judge gives each run of a word its oddness. It hides a long run that is too odd, and any stretch of runs that is.
func judge(text string, word []run, isPublic func(run string) bool) {
	stretch := 0 // the oddness that has added up
	first := 0   // the first run that would be hidden with it
	hasName := false

	for i := range word {
		r := &word[i]
		if i > 0 {
			joint := text[word[i-1].end:r.start]
			stretch = max(0, stretch+oddnessOfJoint(joint))
			if !hasName && joint[0] == '=' {
				first, hasName = i, true // what stands before the first equals sign is a name
			}
		}
		if stretch == 0 {
			first = i
		}

		content := text[r.start:r.end]
		if isPlainRun(text[:r.start], content) || isPublic(content) {
			stretch = 0
			continue
		}

		peak := 0
		for bits := range oddnessOfPieces(content) {
			r.oddness += bits
			stretch = max(0, stretch+bits)
			peak = max(peak, stretch)
		}

		switch extra := len(content) - minJudgedBytes; {
		case extra >= 0 && !isNumber(content) && r.oddness > max(0, maxOddness-extra):
			r.isHidden, stretch = true, 0
		case peak > maxStretchOddness && word[len(word)-1].end-word[first].start >= minJudgedBytes:
			for ; first <= i; first++ {
				word[first].isHidden = true
			}
			stretch = 0
		}
	}
}

// wordsOfRuns returns the runs of a text, grouped by the white space between them. An escape counts as white space, and so does
// what is not ASCII, which no generator writes. Each slice is valid only until the next.
func wordsOfRuns(text string) iter.Seq[[]run] {
	return func(yield func([]run) bool) {
		var word []run
		for i := 0; i <= len(text); i++ {
			if length := runLength(text[i:], isAlphanumeric); length > 0 {
				word = append(word, run{span: span{i, i + length}})
				i += length
			}
			isSpace := i == len(text) || text[i] <= ' ' || text[i] > '~'
			if !isSpace && text[i] == '\\' {
				escaped := len(escape.FindString(text[i:]))
				isSpace = escaped > 0
				i += max(0, escaped-1)
			}
			if isSpace && len(word) > 0 {
				if !yield(word) {
					return
				}
				word = word[:0]
			}
		}
	}
}

// isPlainRun reports whether a run is a measure, part of a format such as %d, or the digest of an image. before is the text up to it.
func isPlainRun(before, run string) bool {
	const digestBytes = 64
	if (len(run) == digestBytes && strings.HasSuffix(before, "@sha256:")) || (len(run) == 1 && strings.HasSuffix(before, "%")) {
		return true
	}
	return len(run) <= 2*maxDigits && runLength(run, isLower) < len(run) && !isNumber(run) && measure.MatchString(run)
}

// oddnessOfPieces returns the oddness of each word and number in a run, such as http, 2, Max and TLS in http2MaxTLS.
func oddnessOfPieces(run string) iter.Seq[int] {
	const (
		freeDigits = 3 // of a number that stands alone
		shortBytes = 2
		shortCost  = 5
	)
	return func(yield func(int) bool) {
		for rest := run; rest != ""; {
			piece := rest[:pieceLength(rest)]
			rest = rest[len(piece):]
			isAlone := len(piece) == len(run)

			var bits int
			switch {
			case isDigit(piece[0]) && len(piece) > maxDigits:
				bits = maxStretchOddness + 1
			case isDigit(piece[0]) && isAlone:
				bits = min(max(0, len(piece)-freeDigits), maxPlainOddness)
			case isDigit(piece[0]):
				bits = len(piece) + 1
			case isAbbreviation(piece):
			case len(piece) == shortBytes+1 && !isAlone:
				bits = oddnessOfLetters(piece) + shortCost/2
			case len(piece) > shortBytes:
				bits = oddnessOfLetters(piece)
			case isAlone:
				bits = max(1, oddnessOfLetters(piece))
			default:
				bits = max(0, oddnessOfLetters(piece)) + shortCost
			}
			if !yield(bits) {
				return
			}
		}
	}
}

// pieceLength returns the length of the number, the word or the capitals with which a run begins.
func pieceLength(run string) int {
	capitals := runLength(run, isUpper)
	small := runLength(run[capitals:], isLower)
	switch {
	case capitals > 1 && small > 0:
		return capitals - 1 // the last one begins the next word
	case capitals+small > 0:
		return capitals + small
	default:
		return runLength(run, isDigit)
	}
}

// oddnessOfJoint returns what the marks between two runs add. Those of a name, a path, a list or a common syntax add nothing.
func oddnessOfJoint(marks string) int {
	switch {
	case marks == "." || strings.Trim(marks, `"]}[{`) == ",":
		return -maxPlainOddness
	case len(marks) == 1 && strings.ContainsAny(marks, "-_+/:="), syntax.MatchString(marks):
		return 0
	default:
		return maxPlainOddness * min(len(marks), 2)
	}
}

// syntax matches the marks between two runs in JSON, a URL, a flag, an assignment or a variable.
// Examples: `":"`, `://`, `=--`, `="`, `=${`, `}/`.
var syntax = regexp.MustCompile(`^[")}\]]*(?:[:=,/.-]|://)["\[{]*(?:--?|[/+%.]|\$[({]?)?$`)

// hideGroups hides three or more runs of one length that dashes or colons join, if they are odd together: abcd-efgh-ijkl-mnop.
func hideGroups(text string, word []run) {
	const minGroups, minBytes = 3, 15

	var end int
	for start := 0; start < len(word); start = end {
		length, oddness := word[start].end-word[start].start, word[start].oddness
		for end = start + 1; end < len(word) && word[end].end-word[end].start == length; end++ {
			joint := text[word[end-1].end:word[end].start]
			if (joint != "-" && joint != ":") || joint[0] != text[word[start].end] {
				break
			}
			oddness += word[end].oddness
		}

		if groups := word[start:end]; len(groups) >= minGroups && len(groups)*length >= minBytes && oddness > maxPlainOddness {
			for i := range groups {
				groups[i].isHidden = true
			}
		}
	}
}

// hideNeighbours hides the odd runs that touch a hidden one, such as the short parts of base64 between two slashes. A name
// before an equals sign stays.
func hideNeighbours(text string, word []run) {
	for i := 1; i < len(word); i++ {
		isSameToken := strings.Trim(text[word[i-1].end:word[i].start], joints) == ""
		word[i].isHidden = word[i].isHidden || (word[i-1].isHidden && (isSameToken || word[i].oddness > maxPlainOddness))
	}
	for i := len(word) - 2; i >= 0; i-- {
		isName := text[word[i].end] == '='
		word[i].isHidden = word[i].isHidden || (word[i+1].isHidden && word[i].oddness > maxPlainOddness && !isName)
	}
}

// tokenAround returns the token that a run is part of. The dashes of a flag stay outside.
func tokenAround(text string, s span) span {
	isInToken := func(c byte) bool { return isAlphanumeric(c) || strings.IndexByte(joints, c) >= 0 }
	for s.start > 0 && isInToken(text[s.start-1]) {
		s.start--
	}
	s.start += runLength(text[s.start:], func(c byte) bool { return c == '-' })
	s.end += runLength(text[s.end:], isInToken)
	for strings.HasPrefix(text[s.end:], "==") { // the padding of base64
		s.end += len("==")
		s.end += runLength(text[s.end:], isInToken)
	}
	return s
}

// runLength counts the bytes at the start of a text that belong to a class.
func runLength(text string, belongs func(byte) bool) int {
	for i := range len(text) {
		if !belongs(text[i]) {
			return i
		}
	}
	return len(text)
}

func isNumber(run string) bool   { return runLength(run, isDigit) == len(run) }
func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isAlphanumeric(c byte) bool { return isDigit(c) || isLower(c) || isUpper(c) }
