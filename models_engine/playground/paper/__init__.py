"""The method of Crick and Scassellati (2008), as written."""
