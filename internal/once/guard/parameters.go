package guard

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
)

// parameters reads a body so that its encoding does not count: a browser picks a
// new multipart boundary for every click. A body that is none of the three kinds
// is one nameless parameter, and refusing it is left to the route.
func parameters(contentType string, body []byte) url.Values {
	// JSON comes first whatever the label, since curl -d calls everything a form.
	values, err := jsonParameters(body)
	if err == nil {
		return values
	}
	switch mediaType, options, _ := mime.ParseMediaType(contentType); {
	case len(body) == 0:
		return url.Values{}
	case mediaType == "application/x-www-form-urlencoded":
		values, err = url.ParseQuery(string(body))
	case mediaType == "multipart/form-data":
		values, err = multipartParameters(body, options["boundary"])
	}
	if err != nil {
		return url.Values{"": {string(body)}}
	}
	return values
}

func jsonParameters(body []byte) (url.Values, error) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber() // as floats, two large numbers could look the same
	var object map[string]any
	if err := decoder.Decode(&object); err != nil {
		return nil, err
	}
	values := url.Values{}
	for name, value := range object {
		text, isText := value.(string)
		if !isText {
			sorted, err := json.Marshal(value)
			if err != nil {
				return nil, err
			}
			text = string(sorted)
		}
		values.Set(name, text)
	}
	return values, nil
}

// multipartParameters counts a file by its content.
func multipartParameters(body []byte, boundary string) (url.Values, error) {
	values := url.Values{}
	parts := multipart.NewReader(bytes.NewReader(body), boundary)
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return values, nil
		}
		if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		values.Add(part.FormName(), string(content))
	}
}
