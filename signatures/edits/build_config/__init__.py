"""Judges the build files and command lines of Go, Maven, Gradle, .NET, Cargo and Ruby."""
