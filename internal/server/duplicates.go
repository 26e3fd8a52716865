package server

import (
	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/checkout/report"
	"github.com/oncecart/oncecart/internal/once"
)

// countDuplicates counts the answers that name a layer, for the back office's overview.
func countDuplicates(duplicates *report.Duplicates) gin.HandlerFunc {
	return func(c *gin.Context) {
		c.Next()
		if layer := c.Writer.Header().Get("Duplicate-Guard"); layer != "" {
			duplicates.Add(once.Layer(layer), 1)
		}
	}
}
