// Package check decodes the manifests into Kubernetes' own API types, as
// strictly as an API server does: an unknown, repeated or mistyped field fails.
// It is a module of its own, to keep Kubernetes out of the service's go.mod.
package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apps "k8s.io/api/apps/v1"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

const folder = "../kubernetes"

func decode(manifest string) (runtime.Object, error) {
	scheme := runtime.NewScheme()
	groups := runtime.NewSchemeBuilder(apps.AddToScheme, batch.AddToScheme, core.AddToScheme)
	if err := groups.AddToScheme(scheme); err != nil {
		return nil, err
	}
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	object, _, err := decoder.Decode([]byte(manifest), nil, nil)
	return object, err
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(folder, name))
	require.NoError(t, err)
	return string(text)
}

func load[T runtime.Object](t *testing.T, name string) T {
	t.Helper()
	object, err := decode(read(t, name))
	require.NoError(t, err, name)
	return object.(T)
}

func TestEveryManifestFitsTheAPI(t *testing.T) {
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.NotEmpty(t, entries)
	for _, entry := range entries {
		assert.NotContains(t, read(t, entry.Name()), "\n---", "only a file's first object is checked")
		load[runtime.Object](t, entry.Name())
	}
}

func TestAMistakeIsCaught(t *testing.T) {
	for right, wrong := range map[string]string{
		"livenessProbe": "livenessprobe",
		"replicas: 2":   "replicas: two",
		"apps/v1":       "apps/v2",
		"memory: 512Mi": "memory: 512MB",
	} {
		_, err := decode(strings.Replace(read(t, "deployment.yaml"), right, wrong, 1))
		assert.Error(t, err, wrong)
	}
}

func TestTrafficReachesReadyServersOnly(t *testing.T) {
	deployment := load[*apps.Deployment](t, "deployment.yaml").Spec
	service := load[*core.Service](t, "service.yaml").Spec
	job := load[*batch.CronJob](t, "cronjob.yaml").Spec.JobTemplate.Spec.Template
	server := deployment.Template.Spec.Containers[0]

	selector := labels.SelectorFromSet(service.Selector)
	assert.Equal(t, service.Selector, deployment.Selector.MatchLabels)
	assert.True(t, selector.Matches(labels.Set(deployment.Template.Labels)))
	assert.False(t, selector.Matches(labels.Set(job.Labels)))
	assert.Equal(t, server.Ports[0].Name, service.Ports[0].TargetPort.StrVal)
	assert.Equal(t, "/readyz", server.ReadinessProbe.HTTPGet.Path)
	assert.Equal(t, "/healthz", server.LivenessProbe.HTTPGet.Path)
}

func TestTheJobRunsAloneOnTheServersImage(t *testing.T) {
	server := load[*apps.Deployment](t, "deployment.yaml").Spec.Template.Spec.Containers[0]
	cron := load[*batch.CronJob](t, "cronjob.yaml").Spec
	job := cron.JobTemplate.Spec.Template.Spec.Containers[0]

	assert.Equal(t, batch.ForbidConcurrent, cron.ConcurrencyPolicy)
	assert.Equal(t, server.Image, job.Image)
	assert.Equal(t, server.EnvFrom, job.EnvFrom)
}
