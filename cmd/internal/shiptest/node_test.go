package shiptest

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/cmd/internal/testcluster"
)

// node stands in for a kubelet. It runs a pod's commands as plain processes, with a folder for each volume.
type node struct {
	*testcluster.Cluster
	// disk is what every claim is bound to.
	disk string
}

// run runs the containers in turn, until one fails. The result is that of the last.
func (n node) run(t *testing.T, pod corev1.Pod) (result testcluster.Result) {
	t.Helper()
	volumes := map[string]string{}
	for _, volume := range pod.Spec.Volumes {
		volumes[volume.Name] = n.provide(t, pod.Namespace, volume)
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if result = testcluster.Run(t, n.process(t, pod, container, volumes)); result.Code != 0 {
			break
		}
	}
	return result
}

func (n node) provide(t *testing.T, namespace string, volume corev1.Volume) string {
	folder, core, get := t.TempDir(), n.Client.CoreV1(), metav1.GetOptions{}
	switch {
	case volume.PersistentVolumeClaim != nil:
		_, err := core.PersistentVolumeClaims(namespace).Get(t.Context(), volume.PersistentVolumeClaim.ClaimName, get)
		must(t, err)
		return n.disk
	case volume.CSI != nil && volume.CSI.Driver == auditDriver:
		must(t, os.Symlink(n.AuditLog(), filepath.Join(folder, "audit.log")))
	case volume.ConfigMap != nil:
		found, err := core.ConfigMaps(namespace).Get(t.Context(), volume.ConfigMap.Name, get)
		must(t, err)
		for key, value := range found.Data {
			write(t, filepath.Join(folder, key), value)
		}
	case volume.Secret != nil:
		found, err := core.Secrets(namespace).Get(t.Context(), volume.Secret.SecretName, get)
		must(t, err)
		for key, value := range found.Data {
			write(t, filepath.Join(folder, key), string(value))
		}
	}
	return folder
}

// auditDriver stands for whatever gives a pod the audit log. The restricted level allows no host path.
const auditDriver = "audit.test"

const tokenMount = "/var/run/secrets/kubernetes.io/serviceaccount"

func (n node) process(t *testing.T, pod corev1.Pod, container corev1.Container, volumes map[string]string) *exec.Cmd {
	cmd := testcluster.Driftscan(t, "")
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(cmd.Path)+string(os.PathListSeparator)+os.Getenv("PATH"))
	var mounts, references []string
	for _, mount := range container.VolumeMounts {
		mounts = append(mounts, mount.MountPath, volumes[mount.Name])
		if mount.MountPath == tokenMount {
			cmd.Env = append(cmd.Env, n.credentials(t, pod)...)
		}
	}
	onHost := strings.NewReplacer(mounts...)
	for _, variable := range container.Env {
		value := variable.Value
		switch from := variable.ValueFrom; {
		case from != nil && from.SecretKeyRef != nil:
			secret, err := n.Client.CoreV1().Secrets(pod.Namespace).Get(t.Context(), from.SecretKeyRef.Name, metav1.GetOptions{})
			must(t, err)
			value = string(secret.Data[from.SecretKeyRef.Key])
		case from != nil:
			// The Job controller refers to a label or an annotation, as metadata.labels['KEY'].
			key := strings.Split(from.FieldRef.FieldPath, "'")[1]
			value = cmp.Or(pod.Labels[key], pod.Annotations[key])
		}
		references = append(references, "$("+variable.Name+")", value)
		cmd.Env = append(cmd.Env, variable.Name+"="+onHost.Replace(value))
	}

	if len(container.Command) > 0 {
		cmd.Args = nil // it replaces the image's entry point
	}
	for _, word := range slices.Concat(container.Command, container.Args) {
		cmd.Args = append(cmd.Args, onHost.Replace(strings.NewReplacer(references...).Replace(word)))
	}
	if filepath.Base(cmd.Args[0]) == "sh" && filepath.IsAbs(cmd.Args[0]) {
		// The pod must have put it there. macOS kills a copy of its shell, so the original runs.
		_, err := exec.LookPath(cmd.Args[0])
		must(t, err)
		cmd.Args[0] = "sh"
	}
	cmd.Path, cmd.Err = exec.LookPath(cmd.Args[0])
	return cmd
}

// credentials hands over a token of the pod's ServiceAccount. client-go reads a mounted one only from a fixed path, so
// Helm's variables take its place; as in a pod, there is no kubeconfig.
func (n node) credentials(t *testing.T, pod corev1.Pod) []string {
	token, err := n.Client.CoreV1().ServiceAccounts(pod.Namespace).CreateToken(t.Context(), pod.Spec.ServiceAccountName,
		&authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	must(t, err)
	return []string{
		"HELM_KUBEAPISERVER=" + n.Config.Host,
		"HELM_KUBETOKEN=" + token.Status.Token,
		"HELM_KUBECAFILE=" + write(t, filepath.Join(t.TempDir(), "ca.crt"), string(n.Config.CAData)),
	}
}
