package systemcheck

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/mod/semver"

	"systole/backend/api/heartbeat"
	"systole/backend/base/instant"
	"systole/backend/base/locale"
	"systole/backend/base/textmatch"
	"systole/backend/base/textutil"
	"systole/backend/evidence"
	"systole/backend/store"
)

// cachedRelease is the stored result of the last request to update.url.
type cachedRelease struct {
	URL       string       `json:"url"`
	FetchedAt instant.Time `json:"at"`
	// Version is empty if the request failed or the release is a draft or prerelease.
	Version      string `json:"version"`
	PageURL      string `json:"page"`
	ErrorMessage string `json:"problem"`
}

const (
	releaseRecords store.RecordKind[cachedRelease] = "release"

	updateScope         = "update"
	updateCheckInterval = 24 * time.Hour
	maxTagRunes         = 80
	maxPageURLRunes     = 300
)

var versionPattern = textmatch.CompileLazily(`\d+\.\d+(\.\d+)?(-[\w.]+)?`)

// NewUpdateCheck returns the check of update.url, which must respond like GitHub's latest-release endpoint. The
// response is cached for updateCheckInterval.
func NewUpdateCheck(db *store.Store, agentID string, config heartbeat.Config, now instant.Time, transport http.RoundTripper) Check {
	return Check{Name: "update", Run: func(ctx context.Context) (heartbeat.Report, error) {
		if config.Update.URL == "" {
			return heartbeat.NewNotConfiguredReport(config.Language, updateScope), nil
		}
		release, err := releaseRecords.Get(db, agentID, "")
		if err != nil {
			return heartbeat.Report{}, err
		}
		hasResponded := true
		isStale := release.URL != config.Update.URL || now.Sub(release.FetchedAt).Abs() >= updateCheckInterval
		if isStale {
			response := evidence.FetchURL(ctx, transport, config.Update.URL)
			release = parseRelease(response, config, now)
			hasResponded = HasServerResponded(response)
			if !errors.Is(ctx.Err(), context.Canceled) {
				err = releaseRecords.Put(db, agentID, "", release)
			}
		}
		if release.ErrorMessage == "" {
			return newReleaseReport(release, config.Language), err
		}
		report := heartbeat.NewProblemReport(heartbeat.CheckFailed, heartbeat.SourceUpdate, updateScope, heartbeat.UrgencyLow,
			config.Language.Sprintf("Updates cannot be checked", "无法检查更新"), release.ErrorMessage)
		// A cached failure raises no alert, and neither does a network failure: the machine may just be offline.
		if !hasResponded || release.FetchedAt != now {
			report.Findings = nil
		}
		return report, err
	}}
}

// newReleaseReport returns a report with a one-shot finding if release is newer than this program.
func newReleaseReport(release cachedRelease, lang locale.Language) heartbeat.Report {
	if semver.Compare("v"+release.Version, "v"+heartbeat.Version) <= 0 {
		return heartbeat.NewOKReport(lang.Sprintf("%s is up to date", "%s 已是最新版本", heartbeat.Version), updateScope)
	}
	title := lang.Sprintf("Systole %s is available", "Systole %s 已发布", release.Version)
	return heartbeat.Report{State: heartbeat.CheckProblem, Detail: title, Cleared: []string{updateScope}, Findings: []heartbeat.Finding{{
		Source: heartbeat.SourceUpdate, Subject: release.Version, Title: title, Urgency: heartbeat.UrgencyLow, IsOneShot: true,
		Content: lang.Sprintf("This is %s. %s", "当前版本为 %s。%s", heartbeat.Version, release.PageURL),
	}}}
}

func parseRelease(response evidence.Snapshot, config heartbeat.Config, now instant.Time) cachedRelease {
	release := cachedRelease{URL: config.Update.URL, FetchedAt: now}
	body := gjson.Parse(response.Text)
	version := versionPattern().FindString(textutil.Truncate(body.Get("tag_name").String(), maxTagRunes))
	isStable := !body.Get("draft").Bool() && !body.Get("prerelease").Bool()
	switch {
	case response.Err != nil || response.Code != http.StatusOK:
		release.ErrorMessage = describeResponse(response, config.Language)
	case !semver.IsValid("v" + version):
		release.ErrorMessage = config.Language.Sprintf("the reply has no version in tag_name", "回复的 tag_name 中没有版本号")
	case isStable:
		release.Version = version
		release.PageURL = textutil.Truncate(body.Get("html_url").String(), maxPageURLRunes)
	}
	return release
}
