package lab

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// tracer sees each statement of either side, before and after, with the context
// of the request that sent it. That is all it takes to record, pause and crash
// code that knows nothing of the lab.
type tracer struct{}

type (
	actorKey     struct{}
	statementKey struct{}
)

type statement struct {
	sql     string
	step    *Step
	backend uint32
	waited  bool
}

func (tracer) TraceQueryStart(ctx context.Context, conn *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	a, onStage := ctx.Value(actorKey{}).(*actor)
	if !onStage {
		return ctx
	}
	s := a.stage

	var gate chan struct{}
	s.locked(func() {
		a.reach(before, query.SQL)
		gate = a.gate
	})
	if gate != nil {
		select {
		case <-gate:
		case <-s.ctx.Done():
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if a.crashed {
		_ = conn.PgConn().Conn().Close() // PostgreSQL sees what it sees of a killed process
		return ctx
	}
	a.backend = conn.PgConn().PID()
	a.statement = &statement{sql: query.SQL, backend: a.backend, step: a.record(stepOf(query))}
	return context.WithValue(ctx, statementKey{}, a.statement)
}

func (tracer) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, end pgx.TraceQueryEndData) {
	ended, traced := ctx.Value(statementKey{}).(*statement)
	a, onStage := ctx.Value(actorKey{}).(*actor)
	if !traced || !onStage {
		return
	}
	a.stage.locked(func() {
		step := ended.step
		if ended.waited { // its result belongs after whatever ended the wait
			step = a.record(Step{Kind: kindWake, Text: "The wait ends", Detail: step.Detail})
		}
		step.Result, step.Failed = resultOf(ended.sql, end), end.Err != nil
		a.statement = nil
		a.stage.changes++
		a.reach(after, ended.sql)
	})
}

func resultOf(sql string, end pgx.TraceQueryEndData) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](end.Err); ok {
		return refusal.Message
	}
	switch tag := end.CommandTag; {
	case end.Err != nil:
		return end.Err.Error()
	case tag.Select() && writes.MatchString(sql):
		return "" // the count is that of its last part, and says nothing of the write
	case tag.Select() || tag.Insert() || tag.Update() || tag.Delete():
		return counted(int(tag.RowsAffected()), "row")
	}
	return ""
}
