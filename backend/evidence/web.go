package evidence

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"systole/backend/api/heartbeat"
	"systole/backend/base/apperror"
	"systole/backend/base/locale"
	"systole/backend/integration/llm"
)

const (
	maxRedirects = 5
	// timeoutCause is the UnreachableError.Cause of a request whose context ended.
	timeoutCause = "no answer in time"
)

// UnreachableError means that a request received no HTTP response.
type UnreachableError struct{ Cause string }

func (e UnreachableError) Error() string { return e.Cause }

// Localize implements locale.LocalizedError.
func (e UnreachableError) Localize(lang locale.Language) string {
	if e.Cause == timeoutCause {
		return lang.Sprintf(timeoutCause, "超时未响应")
	}
	return lang.FormatError(errors.New(e.Cause))
}

// FetchURL sends a GET request to address, which the caller must have authorized. An HTML response
// is reduced to its text. An HTTP error status is not an error.
func FetchURL(ctx context.Context, transport http.RoundTripper, address string) Snapshot {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return Snapshot{Err: apperror.CodeFailed.Errorf("it is not a valid address", "不是有效的地址")}
	}
	request.Header.Set("User-Agent", "Systole/"+heartbeat.Version)
	client := &http.Client{Transport: transport, CheckRedirect: checkRedirect}
	response, err := client.Do(request)
	if err != nil && ctx.Err() != nil {
		return Snapshot{Err: UnreachableError{Cause: timeoutCause}}
	}
	if err != nil {
		return Snapshot{Err: UnreachableError{Cause: llm.DescribeNetworkError(err)}}
	}
	defer response.Body.Close()
	snapshot := Snapshot{Code: response.StatusCode, Status: formatHTTPStatus(response)}
	snapshot.Text, snapshot.Err = readResponseText(response)
	return snapshot
}

func formatHTTPStatus(response *http.Response) string {
	status := fmt.Sprint("HTTP ", response.StatusCode)
	isRedirect := response.StatusCode/100 == 3
	if location, err := response.Location(); err == nil && isRedirect {
		status += ", a redirect to " + location.Host + " that was not followed"
	}
	return status
}

func readResponseText(response *http.Response) (string, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxBytes+1))
	if err != nil {
		// The cause is passed as an error so that it is translated.
		return "", apperror.CodeFailed.Errorf("the page was cut off: %v", "页面传输中断：%v", errors.New(llm.DescribeNetworkError(err)))
	}
	if len(body) > MaxBytes {
		return "", ErrTooLarge
	}
	if contentType := response.Header.Get("Content-Type"); strings.Contains(contentType, "html") {
		return extractHTMLText(body, contentType), nil
	}
	return decodeText(body), nil
}

// checkRedirect keeps a request on the host that was authorized. It follows a redirect only if the
// host and any explicit port are unchanged, and the scheme is unchanged or becomes https.
func checkRedirect(next *http.Request, via []*http.Request) error {
	originalURL := via[0].URL
	isSameHost := strings.EqualFold(next.URL.Host, originalURL.Host)
	isSchemeAllowed := next.URL.Scheme == originalURL.Scheme || next.URL.Scheme == "https"
	if len(via) > maxRedirects || !isSameHost || !isSchemeAllowed {
		return http.ErrUseLastResponse
	}
	return nil
}

var (
	hiddenElements = []string{"script", "style", "noscript"}
	blockElements  = []string{"p", "div", "br", "li", "tr", "title", "h1", "h2", "h3", "h4", "h5", "h6"}
)

// extractHTMLText returns the visible text of body, with a line for each block element. Markup and
// scripts are omitted, because their nonces would change the digest on every request.
func extractHTMLText(body []byte, contentType string) string {
	source, err := charset.NewReader(bytes.NewReader(body), contentType)
	if err != nil {
		return ""
	}
	tokenizer := html.NewTokenizer(source)
	var text strings.Builder
	var isHidden bool
	var separator string
	for tokenType := tokenizer.Next(); tokenType != html.ErrorToken; tokenType = tokenizer.Next() {
		if tokenType != html.TextToken {
			tagName, _ := tokenizer.TagName()
			isHidden = tokenType == html.StartTagToken && slices.Contains(hiddenElements, string(tagName))
			if text.Len() > 0 && slices.Contains(blockElements, string(tagName)) {
				separator = "\n"
			}
			continue
		}
		if words := strings.Fields(string(tokenizer.Text())); !isHidden && len(words) > 0 {
			text.WriteString(separator + strings.Join(words, " "))
			separator = " "
		}
	}
	return text.String()
}
