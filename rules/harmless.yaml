# The texts that --redact strict shows, besides numbers and booleans. It hides any other.
#
# An entry has an id, a reason, a field, and perhaps a group or kind. The field must name the text itself, and not a map or
# list around it. Any entry that matches is enough, so the order does not matter.
harmless:
- id: images
  reason: The name of an image, and when it is pulled
  field: ['**.{containers,initContainers,ephemeralContainers}[*].{image,imagePullPolicy}', '**.volumes[*].image.reference', spec.image]

- id: quantities
  reason: An amount of a resource
  field: ['**.resources.{limits,requests}.*', '**.emptyDir.sizeLimit', 'spec.{hard,capacity}.*', 'spec.limits[*].*.*']

- id: access-rules
  reason: What a role allows, and whom a binding names
  group: rbac.authorization.k8s.io
  field: ['rules[*].*[*]', 'subjects[*].*', roleRef.*]

- id: object-names
  reason: The name of an object, or of a part of a pod
  field:
  - '{apiVersion,kind}'
  - metadata.{name,namespace}
  - metadata.ownerReferences[*].{apiVersion,kind,name}
  - '**.spec.{serviceAccountName,priorityClassName,runtimeClassName,storageClassName,ingressClassName,nodeName}'
  - '**.{secretRef,configMapRef,configMap}.name'
  - '**.{secretKeyRef,configMapKeyRef}.{name,key}'
  - '**.{secretName,claimName}'
  - '**.imagePullSecrets[*].name'
  - '**.{backend,defaultBackend}.service.name'
  - spec.scaleTargetRef.{apiVersion,kind,name}
  - '**.spec.{containers,initContainers,ephemeralContainers,volumes}[*].name'
  - '**.{containers,initContainers}[*].{env,ports,volumeMounts}[*].name'

- id: pod-isolation
  reason: What confines a pod, and the paths of its volumes
  field:
  - '**.securityContext.capabilities.{add,drop}[*]'
  - '**.securityContext.{seccompProfile,appArmorProfile}.type'
  - '**.volumes[*].hostPath.{path,type}'
  - '**.volumeMounts[*].mountPath'

- id: built-in-choices
  reason: One of a few words that the API server allows
  group: [core, apps, batch, networking.k8s.io, admissionregistration.k8s.io]
  field: [spec.type, '**.{protocol,pathType,failurePolicy,restartPolicy,dnsPolicy,concurrencyPolicy}', 'spec.policyTypes[*]']
