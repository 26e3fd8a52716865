package web

import (
	"encoding/hex"
	"fmt"
	"math"
	"net/http"
	"strings"
)

// Brand is all that makes the pages one shop's own.
type Brand struct {
	Name string `env:"SHOP_NAME" envDefault:"Oncecart"`
	// LogoURL is an https address, or the path of a file in static/.
	LogoURL string `env:"SHOP_LOGO_URL" envDefault:"/static/img/logo.svg"`
	// Color fills the buttons, and every tint is mixed from it.
	Color Color `env:"SHOP_COLOR" envDefault:"#1f5c4a"`
}

// Color is red, green and blue.
type Color [3]byte

// UnmarshalText reads a colour as CSS writes it. The # is optional, because it
// starts a comment in a shell or a YAML file.
func (c *Color) UnmarshalText(text []byte) error {
	rgb, err := hex.DecodeString(strings.TrimPrefix(strings.TrimSpace(string(text)), "#"))
	if err != nil || len(rgb) != len(c) {
		return fmt.Errorf("%q is not a colour of six hex digits, such as #1f5c4a", text)
	}
	*c = Color(rgb)
	return nil
}

func (c Color) String() string { return "#" + hex.EncodeToString(c[:]) }

// Ink is black or white, whichever reads better on c. The better one always has
// the contrast of 4.5 that WCAG asks for, so no choice of colour hides a label.
func (c Color) Ink() Color {
	var luminance float64
	for i, weight := range [3]float64{0.2126, 0.7152, 0.0722} {
		luminance += weight * linear(float64(c[i])/255)
	}
	if onBlack, onWhite := (luminance+0.05)/0.05, 1.05/(luminance+0.05); onBlack > onWhite {
		return Color{}
	}
	return Color{255, 255, 255}
}

// linear undoes the gamma of an sRGB channel.
func linear(channel float64) float64 {
	if channel <= 0.04045 {
		return channel / 12.92
	}
	return math.Pow((channel+0.055)/1.055, 2.4)
}

// ServeTheme answers with the stylesheet that hands the colour to base.css.
func (b Brand) ServeTheme(w http.ResponseWriter, r *http.Request) {
	serveContent(w, r, "theme.css", fmt.Appendf(nil, ":root { --brand: %s; --on-brand: %s; }\n", b.Color, b.Color.Ink()))
}
