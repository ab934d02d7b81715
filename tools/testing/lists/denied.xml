<Error><Code>Denied</Code><From>203.0.113.5</From></Error>
