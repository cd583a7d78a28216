package compare

import (
	"cmp"
	"maps"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
)

// listEdit collects the changes that shift the items of one list.
type listEdit struct {
	path field.Path
	// removals holds the live indexes of the items to remove, and insertions the declared items to put back. Both are in
	// ascending order, as the diff gives them.
	removals   []int
	insertions []diff.Change
	// declaredOrder holds the items that both sides have, as declared. It is set only if they were reordered.
	declaredOrder []field.Step
}

// item returns the path of the list's item at an index.
func (e *listEdit) item(index int) field.Path {
	return e.path.With(field.Step{IsItem: true, Index: index})
}

// editOf returns the edit of the list at a path, and begins one if there is none.
func (b *builder) editOf(path field.Path) *listEdit {
	pointer := path.Pointer()
	if b.lists[pointer] == nil {
		b.lists[pointer] = &listEdit{path: path}
	}
	return b.lists[pointer]
}

// rearrangeLists adds the operations of every list's edit. Inner lists go first, so that no list has moved when its turn
// comes.
func (b *builder) rearrangeLists() {
	edits := slices.SortedFunc(maps.Values(b.lists), func(x, y *listEdit) int {
		return cmp.Or(len(y.path)-len(x.path), cmp.Compare(x.path.Pointer(), y.path.Pointer()))
	})
	for _, edit := range edits {
		b.rearrange(edit)
	}
}

// rearrange removes a list's added items, reorders the rest, and puts back those that were removed.
func (b *builder) rearrange(edit *listEdit) {
	for _, index := range slices.Backward(edit.removals) {
		b.add(report.OpRemove, edit.item(index), nil)
	}

	value, _ := edit.path.Lookup(b.live)
	items, _ := value.([]any)
	var remaining []int
	for index := range items {
		if _, isRemoved := slices.BinarySearch(edit.removals, index); !isRemoved {
			remaining = append(remaining, index)
		}
	}
	b.reorder(edit, remaining)

	for inserted, change := range edit.insertions {
		length := len(remaining) + inserted
		b.add(report.OpAdd, edit.item(min(change.Path.Last().DeclaredIndex, length)), change.Expected)
	}
}

// reorder adds the moves that put the declared items in their declared order. Other items keep their places. current
// holds the live index of each item that is in the list at this point of the patch, and follows the moves.
func (b *builder) reorder(edit *listEdit, current []int) {
	for place, index := range wantedOrder(current, edit.declaredOrder) {
		if current[place] == index {
			continue
		}

		from := slices.Index(current, index)
		b.operations = append(b.operations, report.Operation{
			Op:   report.OpMove,
			From: edit.item(from).Pointer(),
			Path: edit.item(place).Pointer(),
		})
		copy(current[place+1:from+1], current[place:from])
		current[place] = index
	}
}

// wantedOrder returns the live indexes of current, with the declared items' places filled in their declared order.
func wantedOrder(current []int, declaredOrder []field.Step) []int {
	isDeclared := map[int]bool{}
	for _, step := range declaredOrder {
		isDeclared[step.Index] = true
	}

	wanted := slices.Clone(current)
	next := 0
	for place, index := range current {
		if isDeclared[index] {
			wanted[place] = declaredOrder[next].Index
			next++
		}
	}
	return wanted
}
