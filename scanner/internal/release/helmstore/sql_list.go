package helmstore

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/lib/pq"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// bodiesPerQuery bounds the memory of a page. A record has about 70 KB, and seldom more than a megabyte.
const bodiesPerQuery = 16

// selectMetadata returns the records in namespace $1 with the name $2, where an empty argument matches all. Each comes with
// its custom labels as JSON. xmin is the transaction that last wrote the row, and so serves as its resourceVersion.
const selectMetadata = `
SELECT r.key, r.namespace, r.name, r.version, r.status, r.owner, r.createdAt, r.xmin::text,
  (SELECT json_object_agg(l.key, l.value) FROM custom_labels_v1 l
   WHERE l.releaseKey = r.key AND l.releaseNamespace = r.namespace AND l.key IS NOT NULL)
FROM releases_v1 r
WHERE $1 IN ('', r.namespace) AND $2 IN ('', r.key)`

// ListMetadata calls page once, with the metadata of all records that match a query. The resource is ignored.
func (d *database) ListMetadata(
	ctx context.Context, _ source.Resource, query source.Query, page func([]metav1.ObjectMeta),
) error {
	records, err := d.readMetadata(ctx, query)
	if err != nil {
		return err
	}
	page(records)
	return nil
}

// readMetadata returns the metadata of the records that match a query.
func (d *database) readMetadata(ctx context.Context, query source.Query) ([]metav1.ObjectMeta, error) {
	selector, err := labels.Parse(query.Selector)
	if err != nil {
		return nil, err
	}

	var records []metav1.ObjectMeta
	err = d.query(ctx, selectMetadata, []any{query.Namespace, query.Name}, func(rows *sql.Rows) error {
		meta, err := scanMetadata(rows)
		if err != nil {
			return err
		}
		if selector.Matches(labels.Set(meta.Labels)) {
			records = append(records, meta)
		}
		return nil
	})
	return records, err
}

// scanMetadata converts a row of selectMetadata. The columns that Helm's other drivers store as labels become labels, and
// win over custom labels of the same names.
func scanMetadata(rows *sql.Rows) (metav1.ObjectMeta, error) {
	var (
		meta                metav1.ObjectMeta
		name, status, owner string
		version, createdAt  int64
		customLabels        []byte
	)
	err := rows.Scan(&meta.Name, &meta.Namespace,
		&name, &version, &status, &owner, &createdAt, &meta.ResourceVersion, &customLabels)
	if err != nil {
		return metav1.ObjectMeta{}, err
	}
	meta.CreationTimestamp = metav1.NewTime(time.Unix(createdAt, 0))

	meta.Labels = map[string]string{}
	if customLabels != nil {
		if err := json.Unmarshal(customLabels, &meta.Labels); err != nil {
			return metav1.ObjectMeta{}, err
		}
	}
	meta.Labels["name"] = name
	meta.Labels["status"] = status
	meta.Labels["owner"] = owner
	meta.Labels["version"] = strconv.FormatInt(version, 10)
	return meta, nil
}

// selectBodies returns the bodies of the records whose names and namespaces are in the parallel arrays $1 and $2. Each comes
// with its position in those, counted from 1.
const selectBodies = `
SELECT n, r.body FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS wanted (key, namespace, n)
JOIN releases_v1 r USING (key, namespace)`

// ListData calls page with the records that match a query, a few at a time. Each one's value is the row's body, which is
// encoded like the key "release" of a record in a Secret. The resource and the key are ignored.
func (d *database) ListData(
	ctx context.Context, _ source.Resource, query source.Query, _ string, page func([]source.Data),
) error {
	records, err := d.readMetadata(ctx, query)
	if err != nil {
		return err
	}

	for chunk := range slices.Chunk(records, bodiesPerQuery) {
		data, err := d.readBodies(ctx, chunk)
		if err != nil {
			return err
		}
		page(data)
	}
	return nil
}

// readBodies returns some records with their bodies. One that has been deleted since it was listed is left out.
func (d *database) readBodies(ctx context.Context, records []metav1.ObjectMeta) ([]source.Data, error) {
	var names, namespaces pq.StringArray
	for _, meta := range records {
		names = append(names, meta.Name)
		namespaces = append(namespaces, meta.Namespace)
	}

	var data []source.Data
	err := d.query(ctx, selectBodies, []any{names, namespaces}, func(rows *sql.Rows) error {
		var position int
		var body []byte
		if err := rows.Scan(&position, &body); err != nil {
			return err
		}
		data = append(data, source.Data{ObjectMeta: records[position-1], Value: body})
		return nil
	})
	return data, err
}
