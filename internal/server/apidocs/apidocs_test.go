package apidocs_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/api"
	"github.com/oncecart/oncecart/internal/server/apidocs"
)

func TestThePageShowsEveryOperationAndEachLinkLeadsSomewhere(t *testing.T) {
	t.Parallel()
	page, err := apidocs.Render(api.OpenAPI)
	require.NoError(t, err)

	ids := captures(t, ` id="([^"]+)"`, page)
	assert.Subset(t, ids, captures(t, `operationId: (\w+)`, api.OpenAPI), "an operation needs a tag from the list of tags")
	assert.Subset(t, ids, captures(t, `href="#([^"]+)"`, page))
	assert.NotRegexp(t, `<script|<style| style=|(src|href)="(https?:)?//`, string(page), "the security policy would block it")
}

func captures(t *testing.T, pattern string, text []byte) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
		found = append(found, string(match[1]))
	}
	require.NotEmpty(t, found, pattern)
	return found
}
