"""Running a pipeline: in private folders, from warm interpreters where that changes nothing."""
