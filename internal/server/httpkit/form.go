package httpkit

import (
	"bytes"
	"encoding/json"
	"mime"
	"mime/multipart"
	"net/url"
	"unicode/utf8"

	"github.com/gin-gonic/gin"

	"github.com/oncecart/oncecart/internal/platform/fault"
)

// DecodeFormOrJSON is Decode for a target whose fields are all text, which may
// therefore also come as a form, plain or multipart. The same rules hold.
func DecodeFormOrJSON(c *gin.Context, target any) error {
	body, err := Body(c)
	if err != nil {
		return err
	}
	var values url.Values
	switch mediaType, options, _ := mime.ParseMediaType(c.GetHeader("Content-Type")); {
	case mediaType == gin.MIMEPOSTForm && !json.Valid(body): // curl -d calls JSON a form too
		if values, err = url.ParseQuery(string(body)); err != nil {
			return fault.New(fault.MalformedRequest, "The form is not properly escaped: %v.", err)
		}
	case mediaType == gin.MIMEMultipartPOSTForm:
		if values, err = multipartValues(body, options["boundary"]); err != nil {
			return err
		}
	default:
		return Decode(c, target)
	}

	fields := map[string]string{}
	for name, given := range values {
		if len(given) > 1 || !utf8.ValidString(given[0]) {
			return fault.Field(name[:min(len(name), 100)], "must be given once, as UTF-8 text")
		}
		fields[name] = given[0]
	}
	if body, err = json.Marshal(fields); err != nil {
		return err
	}
	return decodeObject(body, target)
}

func multipartValues(body []byte, boundary string) (url.Values, error) {
	form, err := multipart.NewReader(bytes.NewReader(body), boundary).ReadForm(MaxBody) // so nothing spills to disk
	if err != nil {
		return nil, fault.New(fault.MalformedRequest, "The body is not a whole multipart form with the boundary in Content-Type.")
	}
	if len(form.File) > 0 {
		return nil, fault.New(fault.ValidationFailed, "This route takes no files.")
	}
	return form.Value, nil
}
