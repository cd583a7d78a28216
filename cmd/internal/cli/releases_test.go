package cli

import (
	"fmt"
	"strings"
	"testing"
)

func TestAReleaseIsNamedAsItIsPrinted(t *testing.T) {
	for _, c := range []struct{ args, given, want string }{
		{"", "shop", "[] [shop]"},
		{"web", "", "[web] []"},
		{"shop/web", "", "[web] [shop]"},
		{"shop/web cart", "shop", "[web cart] [shop]"},
		{"shop/web", "bank shop", "[web] [shop]"},
		{"shop/web bank/db", "", "[shop/web bank/db] [bank shop]"},
		{"shop/web db", "", "[shop/web db] []"},
		{"shop/web", "bank", "release shop/web is in namespace shop, but -n says bank"},
		{"shop/", "", "write NAME or NAMESPACE/NAME"},
		{"/web", "", "write NAME or NAMESPACE/NAME"},
		{"./chart", "", "write NAME or NAMESPACE/NAME"},
		{"prod/shop/web", "", "write NAME or NAMESPACE/NAME"},
		{"https://chat.example/token", "", "an address stands where a release should"},
	} {
		names, namespaces, err := splitReleases(strings.Fields(c.args), strings.Fields(c.given)...)
		if got := fmt.Sprint(names, namespaces, err); !strings.Contains(got, c.want) || strings.Contains(got, "token") {
			t.Errorf("%s with -n %s: got %s, want %s", c.args, c.given, got, c.want)
		}
	}

	for arg, given := range map[string]string{"shop/web": "", "web": "shop"} {
		if got, err := oneRelease(arg, given); err != nil || got.String() != "shop/web" {
			t.Errorf("%s with -n %s: got %s, %v", arg, given, got, err)
		}
	}
}
