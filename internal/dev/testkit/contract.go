package testkit

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"github.com/oncecart/oncecart/api"
)

var documentedRoutes = sync.OnceValues(func() (routers.Router, error) {
	document, err := openapi3.NewLoader().LoadFromData(api.OpenAPI)
	if err != nil {
		return nil, err
	}
	document.Servers = nil // any host
	return gorillamux.NewRouter(document)
})

// checkContract holds every reply of the API to the OpenAPI document, and every
// request that the shop accepted. One that it refused may well be invalid.
func checkContract(request *http.Request, sent []byte, reply Reply) error {
	router, err := documentedRoutes()
	if err != nil {
		return err
	}
	accepted := reply.Status < http.StatusMultipleChoices
	route, parameters, err := router.FindRoute(request)
	if err != nil {
		if accepted && strings.HasPrefix(request.URL.Path, "/v1/") && request.Method != http.MethodOptions {
			return err
		}
		return nil
	}

	request = request.Clone(request.Context())
	request.Body = io.NopCloser(bytes.NewReader(sent))
	options := &openapi3filter.Options{
		AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, IncludeResponseStatus: true, SkipSettingDefaults: true,
		ExcludeRequestBody: request.Header.Get("Content-Type") == "text/csv", // it has no schema to fit
	}
	input := &openapi3filter.RequestValidationInput{Request: request, PathParams: parameters, Route: route, Options: options}
	if accepted {
		if err := openapi3filter.ValidateRequest(request.Context(), input); err != nil {
			return err
		}
	}
	return openapi3filter.ValidateResponse(request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: reply.Status, Header: reply.Header,
		Body: io.NopCloser(bytes.NewReader(reply.Body)), Options: options,
	})
}
