package api

import (
	"context"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/checkout/audit"
	"github.com/oncecart/oncecart/internal/once/lease"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/finding"
)

// Longer than any job or audit is allowed to run.
const slowRequest = time.Hour

func (a *API) listJobs(c *gin.Context) error {
	statuses, err := a.Shop.JobStatuses(c.Request.Context())
	return answer(c, http.StatusOK, database.List[lease.JobStatus]{Data: statuses}, err)
}

func (a *API) runJob(c *gin.Context) error {
	httpkit.AllowTime(c, slowRequest)
	// A proxy that gives up on the request does not stop the job.
	status, err := a.Shop.RunJob(context.WithoutCancel(c.Request.Context()), httpkit.Param(c, "name"))
	return answer(c, http.StatusOK, status, err)
}

func listReconciliations(_ *gin.Context, q *gorm.DB, page database.Page) (database.List[finding.Reconciliation], error) {
	return finding.Reconciliations(q, page)
}

func listFindings(c *gin.Context, q *gorm.DB, page database.Page) (database.List[finding.Finding], error) {
	return finding.List(q, c.Query("open") == "true", page)
}

func (a *API) resolveFinding(c *gin.Context) error {
	return write(a, c, func(tx database.Tx) (finding.Finding, error) { return finding.Resolve(tx, httpkit.ID(c)) })
}

func (a *API) getAudit(c *gin.Context) error {
	httpkit.AllowTime(c, slowRequest)
	result, err := audit.Run(c.Request.Context(), a.Shop.DB)
	return answer(c, http.StatusOK, result, err)
}
