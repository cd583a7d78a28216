// Package sqlstore reads the records that Helm's SQL driver keeps in PostgreSQL, with plain SELECTs. It presents each
// row as the labelled object that Helm's other drivers would have written.
//
// It does not use Helm's driver, which runs migrations when it is opened. No error quotes the connection string.
package sqlstore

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

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// bodiesPerQuery bounds the memory of a page. A record has about 70 KB, and seldom more than a megabyte.
const bodiesPerQuery = 16

// Database is a source.Lister. It is safe for concurrent use.
type Database struct {
	db *sql.DB
	// mayHideRows says that a row-level policy lets the role see only some rows.
	mayHideRows bool
}

// Open connects, and makes sure that the role can see Helm's rows. The caller must Close the result.
func Open(ctx context.Context, connection string) (*Database, error) {
	if connection == "" {
		return nil, source.Errorf(report.CodeUnreachable, "the storage is sql, but HELM_DRIVER_SQL_CONNECTION_STRING is not set")
	}
	connector, err := pq.NewConnector(connection)
	if err != nil {
		return nil, source.Errorf(report.CodeUnreachable, "HELM_DRIVER_SQL_CONNECTION_STRING is no PostgreSQL connection string")
	}

	d := &Database{db: sql.OpenDB(connector)}
	if err := d.checkPolicies(ctx); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Notes says what the role may not see, if anything.
func (d *Database) Notes() []report.Note {
	if !d.mayHideRows {
		return nil
	}
	return []report.Note{{Topic: report.TopicRecords, Message: "A row-level policy of Helm's database may hide some releases or their labels from this role."}}
}

// Close ends the connections.
func (d *Database) Close() { _ = d.db.Close() } // nothing was written, so nothing can be lost

// xmin is the transaction that last wrote a row, and so serves as a resourceVersion does.
const selectMetadata = `
SELECT r.key, r.namespace, r.name, r.version, r.status, r.owner, r.createdAt, r.xmin::text,
  (SELECT json_object_agg(l.key, l.value) FROM custom_labels_v1 l
   WHERE l.releaseKey = r.key AND l.releaseNamespace = r.namespace AND l.key IS NOT NULL)
FROM releases_v1 r
WHERE $1 IN ('', r.namespace) AND $2 IN ('', r.key)`

// ListMetadata implements source.Lister.
func (d *Database) ListMetadata(ctx context.Context, _ source.Resource, query source.Query, page func([]metav1.ObjectMeta)) error {
	selector, err := labels.Parse(query.Selector)
	if err != nil {
		return err
	}

	var selected []metav1.ObjectMeta
	err = d.query(ctx, selectMetadata, []any{query.Namespace, query.Name}, func(rows *sql.Rows) error {
		meta, err := scanMetadata(rows)
		if err == nil && selector.Matches(labels.Set(meta.Labels)) {
			selected = append(selected, meta)
		}
		return err
	})
	if err == nil {
		page(selected)
	}
	return err
}

func scanMetadata(rows *sql.Rows) (meta metav1.ObjectMeta, err error) {
	var name, status, owner string
	var version, created int64
	var custom []byte
	err = rows.Scan(&meta.Name, &meta.Namespace, &name, &version, &status, &owner, &created, &meta.ResourceVersion, &custom)

	meta.CreationTimestamp = metav1.NewTime(time.Unix(created, 0))
	meta.Labels = map[string]string{}
	if err == nil && custom != nil {
		err = json.Unmarshal(custom, &meta.Labels)
	}
	meta.Labels["name"] = name
	meta.Labels["status"] = status
	meta.Labels["owner"] = owner
	meta.Labels["version"] = strconv.FormatInt(version, 10)
	return meta, err
}

const selectBodies = `
SELECT n, r.body FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS wanted (key, namespace, n)
JOIN releases_v1 r USING (key, namespace)`

// ListData implements source.Lister. A row's body is encoded as the data of a Secret's record is.
func (d *Database) ListData(ctx context.Context, holder source.Resource, query source.Query, _ string, page func([]source.Data)) error {
	var all []metav1.ObjectMeta
	if err := d.ListMetadata(ctx, holder, query, func(selected []metav1.ObjectMeta) { all = selected }); err != nil {
		return err
	}

	for some := range slices.Chunk(all, bodiesPerQuery) {
		var keys, namespaces pq.StringArray
		for _, meta := range some {
			keys = append(keys, meta.Name)
			namespaces = append(namespaces, meta.Namespace)
		}

		var data []source.Data
		err := d.query(ctx, selectBodies, []any{keys, namespaces}, func(rows *sql.Rows) error {
			var position int
			var body []byte
			if err := rows.Scan(&position, &body); err != nil {
				return err
			}
			data = append(data, source.Data{ObjectMeta: some[position-1], Value: body})
			return nil
		})
		if err != nil {
			return err
		}
		page(data)
	}
	return nil
}

// query hands each row of a SELECT to scan.
func (d *Database) query(ctx context.Context, statement string, arguments []any, scan func(*sql.Rows) error) error {
	rows, err := d.db.QueryContext(ctx, statement, arguments...)
	if err != nil {
		return explain(ctx, err)
	}
	defer rows.Close()

	for rows.Next() {
		if err := scan(rows); err != nil {
			return explain(ctx, err)
		}
	}
	return explain(ctx, rows.Err())
}
