apiVersion: v2
name: parts
version: 1.0.0
description: One object of each kind that `parts` names, called as the release is.
