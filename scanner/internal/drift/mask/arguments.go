package mask

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
)

// This file reads a list of texts, such as a container's args, as the words of one command.

// maskedArguments is a list, masked as a command.
type maskedArguments struct {
	// first is the address of the list's first item, which identifies the list.
	first *any
	// shown holds the masked items. It is nil if the list is not all text.
	shown []string
}

// maskArgument returns the text at path without what is a credential when its list is read as a command. It returns a
// text that is no item of a list as it is.
func (w *valueWalk) maskArgument(path field.Path, text string) string {
	if len(path) < 2 || !path.Last().IsItem {
		return text
	}

	listPath := path.Parent()
	list, _ := listPath.Lookup(w.root)
	items, _ := list.([]any)
	index := path.Last().Index
	if index >= len(items) || items[index] != text {
		return text
	}

	if w.lastArguments.first != &items[0] {
		// A container's args continue its command.
		var command []any
		if listPath.Last().Key == "args" {
			container, _ := listPath.Parent().Lookup(w.root)
			command = field.Get[[]any](container, "command")
		}
		*w.lastArguments = maskedArguments{first: &items[0], shown: maskArguments(command, items)}
	}

	if w.lastArguments.shown == nil {
		return text
	}
	return w.lastArguments.shown[index]
}

// maskArguments returns the arguments with their credentials hidden. command holds the words that come before them, if
// any. It returns nil unless both lists are all text.
//
// Each item is one word, whatever it holds. A script inside an item is left to Text.
func maskArguments(command, arguments []any) []string {
	// The words get the offsets that they would have in one line, with a space after each.
	words := make([]word, 0, len(command)+len(arguments))
	offset := 0
	for _, item := range slices.Concat(command, arguments) {
		text, isText := item.(string)
		if !isText {
			return nil
		}
		words = append(words, word{text, span{offset, offset + len(text)}})
		offset += len(text) + 1
	}

	return redactWords(words, credentialsOf(words))[len(command):]
}

// redactWords returns the text of each word without the spans. One span can cover several words.
func redactWords(words []word, spans []span) []string {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })

	shown := make([]string, len(words))
	reach := 0 // the farthest end of the spans that began in earlier words
	for i, w := range words {
		var inWord []span
		if reach > w.start {
			inWord = append(inWord, span{0, reach - w.start})
		}
		for len(spans) > 0 && spans[0].start <= w.end {
			inWord = append(inWord, spans[0].shift(-w.start))
			reach = max(reach, spans[0].end)
			spans = spans[1:]
		}
		shown[i] = redact(w.text, inWord)
	}
	return shown
}
