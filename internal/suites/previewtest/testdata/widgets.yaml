apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.test}
spec:
  group: example.test
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer}
              color: {type: string}
              mode: {type: string, default: auto}
              steps:
                type: array
                items:
                  type: object
                  properties:
                    run: {type: string}
                    retries: {type: integer, default: 3}
              parts:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    count: {type: integer}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gizmos.rules.test}
spec:
  group: rules.test
  scope: Namespaced
  names: {kind: Gizmo, plural: gizmos}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-validations:
        - {rule: "!has(oldSelf.status) || self.spec == oldSelf.spec", message: it is locked}
        properties:
          status: {type: object, properties: {locked: {type: boolean}}}
          spec:
            type: object
            required: [size]
            properties:
              size: {type: integer, maximum: 10, x-kubernetes-validations: [{rule: self >= oldSelf, message: it only grows}]}
              zone: {type: string, default: a, x-kubernetes-validations: [{rule: self == oldSelf}]}
              token: {type: string, format: uuid}
              password:
                type: string
                maxLength: 64
                x-kubernetes-validations: [{rule: self.size() > 20, messageExpression: "self + ' is too short'"}]
              tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
