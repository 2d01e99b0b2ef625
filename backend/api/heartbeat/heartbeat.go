// Package heartbeat defines the types that every feature of the API shares: agent settings, beat results, alerts
// and events. The comments on serialized types and fields are the source of docs/api.md.
package heartbeat

// Version is the release version of the command line program and the desktop application.
const Version = "0.1.0"
