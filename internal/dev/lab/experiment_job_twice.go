package lab

var jobTwice = experiment{
	name: "job-twice", topic: "Jobs and events", title: "A scheduled job on two instances",
	scene: "Every instance has the same hourly timer, for a sales report. " +
		"The second one's clock is a little behind, so its timer fires just after the first has finished.",
	lesson: "A lock keeps two runs from overlapping, but not from following each other. " +
		"The shop's lease also records when it was last taken, and is not given out again within the period.",
	story: fireTwoTimers, naive: naiveRoutes{runReportJob: naiveLockedJob}, check: oneReport,
	guard:  "INSERT INTO leases",
	tables: []string{"reports"},
	quotes: []string{"once/lease/lease.go Acquire", "once/lease/job.go RunIfDue", "once/lease/job.go run"},
}

func fireTwoTimers(s *stage) {
	s.actor("Instance 1").send(runReportJob, request{})
	s.actor("Instance 2").send(runReportJob, request{})
}

func oneReport(s *stage) (held bool, summary string) {
	reports := s.count("reports")
	return reports == 1, "One hour got " + counted(reports, "report") + "."
}

// Whoever gets the lock runs the job, and the others skip it.
func naiveLockedJob(r request) string {
	r.exec(`BEGIN`)
	if !r.exec(`SELECT FROM leases WHERE name = 'report' FOR UPDATE SKIP LOCKED`) {
		return "Skipped"
	}
	r.exec(`INSERT INTO reports (orders) SELECT count(*) FROM orders`)
	r.exec(`COMMIT`)
	return "Done"
}
