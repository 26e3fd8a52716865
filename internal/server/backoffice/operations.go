package backoffice

import (
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/checkout/audit"
	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/server/httpkit"
	"github.com/oncecart/oncecart/internal/shop/email"
	"github.com/oncecart/oncecart/internal/shop/finding"
)

func (o *office) resolveFinding(c *gin.Context, f *form) (outcome, error) {
	return done(within(f.Get("back")), "Marked as resolved."), o.once(c, f, func(tx database.Tx) error {
		_, err := finding.Resolve(tx, httpkit.ID(c))
		return err
	})
}

func (o *office) retryParked(c *gin.Context, f *form) (outcome, error) {
	return done(within(f.Get("back")), "The message will be tried again."), o.once(c, f, func(tx database.Tx) error {
		return outbox.Retry(tx, httpkit.ID(c))
	})
}

func (o *office) retryMail(c *gin.Context, f *form) (outcome, error) {
	return done(within(f.Get("back")), "The mail will be tried again."), o.once(c, f, func(tx database.Tx) error {
		_, err := email.Retry(tx, httpkit.ID(c))
		return err
	})
}

var jobPurposes = map[string]string{
	"recover-payments": "Asks the provider about every payment and refund that is still open.",
	"expire-orders":    "Cancels orders that were not paid in time, and frees their stock.",
	"reconcile":        "Compares the shop's books with the provider's.",
	"prune":            "Deletes old keys, carts and tokens. Orders and money stay.",
}

func (o *office) jobs(c *gin.Context) (page, error) {
	statuses, err := o.shop.JobStatuses(c.Request.Context())
	if err != nil {
		return page{}, err
	}
	backlog, err := outbox.ReadBacklog(o.read(c))
	return page{"jobs", gin.H{"Jobs": statuses, "Purposes": jobPurposes, "Backlog": backlog}}, err
}

// runJob needs no token: a job's lease keeps two runs apart, and a run is safe to repeat.
func (o *office) runJob(c *gin.Context, f *form) (outcome, error) {
	httpkit.AllowTime(c, slowRequest)
	status, err := o.shop.RunJob(c.Request.Context(), httpkit.Param(c, "name"))
	return done(within(f.Get("back")), "The job %s has finished.", status.Name), err
}

func (o *office) reconciliations(c *gin.Context) (page, error) {
	list, err := finding.Reconciliations(o.read(c), pageOf(c))
	return page{"reconciliations", list}, err
}

func (o *office) mails(c *gin.Context) (page, error) {
	filter := email.Filter{Status: c.Query("status")}
	if id, err := uuid.Parse(c.Query("order")); err == nil {
		filter.OrderID = &id
	}
	list, err := email.List(o.read(c), filter, pageOf(c))
	return page{"mails", gin.H{"Mails": list, "Statuses": email.Statuses}}, err
}

func (o *office) mail(c *gin.Context) (page, error) {
	mail, err := email.Get(o.read(c), httpkit.ID(c))
	if err != nil {
		return page{}, err
	}
	message, err := o.shop.Compose(c.Request.Context(), mail)
	return page{"mail", gin.H{"Mail": mail, "Message": message}}, err
}

func auditPage(*gin.Context) (page, error) { return page{"audit", gin.H{"Rules": audit.Rules()}}, nil }

// runAudit changes nothing, but reads whole tables, so no mere link may start it.
func (o *office) runAudit(c *gin.Context) error {
	ctx := c.Request.Context() // ends if the merchant leaves
	if _, err := o.readForm(c); err != nil {
		return err
	}
	httpkit.AllowTime(c, slowRequest)
	result, err := audit.Run(ctx, o.shop.DB)
	if err != nil {
		return err
	}
	broken := map[string][]audit.Violation{}
	for _, violation := range result.Violations {
		broken[violation.Rule] = append(broken[violation.Rule], violation)
	}
	return o.render(c, http.StatusOK, page{"audit", gin.H{"Rules": audit.Rules(), "Ran": true, "Broken": broken}}, nil)
}
