package helmstore

import (
	"context"
	"database/sql"

	"github.com/lib/pq"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// The files sql*.go read the records that Helm's SQL driver keeps in PostgreSQL, and present each row as the labelled object
// that Helm's other drivers would have written. They send plain SELECTs, without a transaction, so a record can change or go
// between two queries. No error quotes the connection string.
//
// Helm's driver is not used, because opening it runs migrations, which write:
// https://github.com/helm/helm/blob/v3.22.1/pkg/storage/driver/sql.go#L291

// database lists Helm's records as a source.Lister. It is safe for concurrent use.
type database struct {
	db *sql.DB
	// mayHideRows says that a row-level policy lets the role see only some rows.
	mayHideRows bool
}

// maxConnections is far below the hundred that PostgreSQL allows all of its clients by default.
const maxConnections = 4

// openDatabase connects to a database, and makes sure that the role can see Helm's rows. The caller must close the result.
func openDatabase(ctx context.Context, connection string) (*database, error) {
	if connection == "" {
		return nil, source.Errorf(report.CodeUnreachable, "the storage is sql, but %s is not set", connectionVariable)
	}
	connector, err := pq.NewConnector(connection)
	if err != nil {
		return nil, source.Errorf(report.CodeUnreachable, "%s is no PostgreSQL connection string", connectionVariable)
	}

	d := &database{db: sql.OpenDB(connector)}
	d.db.SetMaxOpenConns(maxConnections)
	if err := d.checkPolicies(ctx); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Notes returns a note for the report if the role may not see all records, and otherwise nil.
func (d *database) Notes() []report.Note {
	if !d.mayHideRows {
		return nil
	}
	return []report.Note{{
		Topic:   report.TopicRecords,
		Message: "A row-level policy of Helm's database may hide some releases or their labels from this role.",
	}}
}

// Close ends the connections.
func (d *database) Close() {
	_ = d.db.Close() // nothing was written, so nothing can be lost
}

// query runs a SELECT, and calls scan for each row. All of its errors have been through translateError.
func (d *database) query(ctx context.Context, statement string, arguments []any, scan func(*sql.Rows) error) error {
	rows, err := d.db.QueryContext(ctx, statement, arguments...)
	if err != nil {
		return translateError(ctx, err)
	}
	defer rows.Close()

	for rows.Next() {
		if err := scan(rows); err != nil {
			return translateError(ctx, err)
		}
	}
	return translateError(ctx, rows.Err())
}
