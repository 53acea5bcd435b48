"""Setting a study up: its protocol, versions, status and recruiter."""
